% The magnitude of a complex 11x11 filter's response to a 1000x1000 image.

import "../harness.q"

function [] = __kernel__ respond(y : mat, x : mat'mirror, mask : cmat, pos : ivec2)
    total = complex(0.0)
    for m = -5..5
        for n = -5..5
            total += mask[m+5,n+5] * x[pos + [m,n]]
        end
    end
    y[pos] = abs(total)
end

function y = gabor(x, mask)
    y = zeros(size(x))
    parallel_do(size(x), y, x, mask, respond)
end

img = noise([1000,1000], 1)
mask = complex(noise([11,11], 2) - 0.5, noise([11,11], 3) - 0.5)
benchmark(() -> gabor(img, mask))
