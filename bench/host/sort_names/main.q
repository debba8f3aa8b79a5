% Sorts a list of strings by merging.

import "../harness.q"

function sorted = merge_sort(items)
    n = numel(items)
    if n <= 1
        sorted = items
        return
    endif
    half = int(n / 2)
    left = merge_sort(items[0..half-1])
    right = merge_sort(items[half..n-1])
    sorted = cell(n)
    i = 0
    j = 0
    for k = 0..n-1
        if j == n - half || i < half && left[i] <= right[j]
            sorted[k] = left[i]
            i += 1
        else
            sorted[k] = right[j]
            j += 1
        endif
    end
end

function total = work(names)
    sorted = merge_sort(names)
    total = 0
    for k = 0..numel(sorted)-1
        total += mod(k, 7) * numel(sorted[k])
    end
end

draw = random_source()
names = cell(10000)
for k = 0..numel(names)-1
    names[k] = "cell" + draw(50000)
end
benchmark(() -> work(names))
