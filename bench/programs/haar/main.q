% Three levels of the Haar wavelet transform of a 2400x3200 image, with every access checked.

import "../harness.q"

function [] = __kernel__ split(y : mat'checked, x : mat'checked, half : ivec2, pos : ivec2)
    a = x[2*pos]
    b = x[2*pos + [0,1]]
    c = x[2*pos + [1,0]]
    d = x[2*pos + [1,1]]
    y[pos] = (a + b + c + d) / 2
    y[pos + [0,half[1]]] = (a - b + c - d) / 2
    y[pos + [half[0],0]] = (a + b - c - d) / 2
    y[pos + half] = (a - b - c + d) / 2
end

function y = haar(x, levels)
    y = zeros(size(x))
    coarse = x
    for level = 1..levels
        half = size(coarse) / 2
        parallel_do(half, y, coarse, half, split)
        coarse = y[0..half[0]-1, 0..half[1]-1]
    end
end

img = noise([2400,3200], 1)
benchmark(() -> haar(img, 3))
