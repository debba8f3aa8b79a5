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
---
% A count shares its branch with a value that must be kept in order, in a loop whose math runs apart.
function [latest, count, level] = scan(x)
    level = 0.0; latest = -1; count = 0
    for i = 0..numel(x)-1
        level = max(atan(x[i]), 0.5 * level)
        if x[i] > 2
            latest = i
        elseif x[numel(x) - 1 - i] > 1
            count += 2
        endif
    end
end
[latest, count, level] = scan(mod(0..1999, 4))
assert(latest == 1999 && count == 2000 && round(100 * level) == 125)
