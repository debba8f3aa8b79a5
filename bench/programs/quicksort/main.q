% A recursive quicksort of 200,000 numbers.

import "../harness.q"

function [] = quicksort(v, low, high)
    if low >= high
        return
    endif
    pivot = v[int((low + high) / 2)]
    i = low
    j = high
    while i <= j
        while v[i] < pivot
            i += 1
        end
        while v[j] > pivot
            j -= 1
        end
        if i <= j
            held = v[i]
            v[i] = v[j]
            v[j] = held
            i += 1
            j -= 1
        endif
    end
    quicksort(v, low, j)
    quicksort(v, i, high)
end

function v = sorted(x)
    v = copy(x)
    quicksort(v, 0, numel(v) - 1)
end

x = 1024 * noise([200000], 1) + noise([200000], 2)
benchmark(() -> sorted(x))
