% A 5x5 median filter of a 400x500 image, by an insertion sort of each window.

import "../harness.q"

function [] = __kernel__ middle(y : mat, x : mat'clamped, pos : ivec2)
    window = zeros(25)
    count = 0
    for dy = -2..2
        for dx = -2..2
            value = x[pos + [dy,dx]]
            k = count
            while k > 0 && window[k-1] > value
                window[k] = window[k-1]
                k -= 1
            end
            window[k] = value
            count += 1
        end
    end
    y[pos] = window[12]
end

img = noise([400,500], 1)
filtered = zeros(size(img))
benchmark(() -> (parallel_do(size(img), filtered, img, middle); filtered))
