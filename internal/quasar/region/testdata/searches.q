% The position of the largest value, found by reading it again through the index.
x = reshape(mod((0..2099) .* (0..2099), 101), [100, 21])
labels = vec[int](100)
for i = 0..99
    best = 0
    for k = 1..size(x, 1)-1
        if x[i,k] > x[i,best]
            best = k
        endif
    end
    labels[i] = best
end
for i = 0..99
    assert(x[i,labels[i]] == max(x[i,:]))
    assert(labels[i] == 0 || max(x[i,0..labels[i]-1]) < max(x[i,:]))
end
