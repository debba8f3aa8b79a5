% Five levels of a Gaussian pyramid of a 2048x3072 image: a 5x5 binomial filter at every other pixel.

import "../harness.q"

function [] = __kernel__ shrink(y : mat, x : mat'clamped, taps : vec, pos : ivec2)
    total = 0.0
    for m = -2..2
        for n = -2..2
            total += taps[m+2] * taps[n+2] * x[2*pos + [m,n]]
        end
    end
    y[pos] = total
end

function x = coarsest(img, levels)
    taps = [1.0, 4, 6, 4, 1] / 16
    x = img
    for level = 1..levels
        y = zeros(size(x) / 2)
        parallel_do(size(y), y, x, taps, shrink)
        x = y
    end
end

img = noise([2048,3072], 1) - 0.5
benchmark(() -> coarsest(img, 5))
