% Unsharp masking of a 720x1280x3 image with a 5x5 binomial mask and mirrored borders.

import "../harness.q"

function [] = __kernel__ convolve(y : cube, x : cube'mirror, mask : mat, pos : ivec3)
    total = 0.0
    for m = 0..4
        for n = 0..4
            total += mask[m,n] * x[pos + [m-2,n-2,0]]
        end
    end
    y[pos] = total
end

function y = unsharp(x, amount)
    taps = [1,4,6,4,1] / 16
    smooth = zeros(size(x))
    parallel_do(size(x), smooth, x, transpose(taps) * taps, convolve)
    y = saturate(x + amount * (x - smooth))
end

img = noise([720,1280,3], 1)
benchmark(() -> unsharp(img, 0.6))
