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
---
% A list of the few peaks of a long signal, and the first of them.
x = mod(int(0..4999) * 37, 1001)
peaks = vec[int](10); n = 0; first = -1
for i = 0..numel(x)-1
    if x[i] == 1000
        peaks[n] = i; n += 1
    endif
end
for i = 0..numel(x)-1
    if x[i] > 999
        first = i
        break
    endif
end
assert(n == 5 && first == peaks[0] && peaks[4] == first + 4 * 1001)
assert(find(x == 1000)[:, 1] == transpose(peaks[0..4]))
