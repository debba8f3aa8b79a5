% Variance in a window whose radius comes from the command line, on a periodic 512x512 image.

import "../harness.q"

function y = local_variance(x : mat, r : int)
    function [] = __kernel__ window(y : mat'unchecked, x : mat'circular, r : int, pos : ivec2)
        total = 0.0
        squares = 0.0
        for dy = -r..r
            for dx = -r..r
                value = x[pos + [dy,dx]]
                total += value
                squares += value * value
            end
        end
        count = (2*r + 1)^2
        y[pos] = squares / count - (total / count)^2
    end

    y = uninit(size(x))
    parallel_do(size(x), y, x, r, window)
end

function [] = main(radius = 5)
    img = noise([512,512], 1)
    benchmark(() -> local_variance(img, radius))
end
