% Non-local means of a 256x256 image in one kernel: 5x5 patches in an 11x11 search window.

import "../harness.q"

function [] = __kernel__ average(y : mat, x : mat'mirror, pos : ivec2)
    total = 0.0
    weights = 0.0
    for dy = -5..5
        for dx = -5..5
            distance = 0.0
            for m = -2..2
                for n = -2..2
                    distance += (x[pos + [m,n]] - x[pos + [dy+m, dx+n]])^2
                end
            end
            total += exp(-distance) * x[pos + [dy,dx]]
            weights += exp(-distance)
        end
    end
    y[pos] = total / weights
end

function y = denoise(x)
    y = zeros(size(x))
    parallel_do(size(x), y, x, average)
end

img = noise([256,256], 1)
benchmark(() -> denoise(img))
