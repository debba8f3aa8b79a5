% Quantises the 8x8 cosine transforms of a 1200x1600 image, block by block, as JPEG does.

import "../harness.q"

function [] = __kernel__ transform(y : mat, x : mat, basis : mat, pos : ivec2)
    top = 8 * floor(pos[0] / 8)
    left = 8 * floor(pos[1] / 8)
    total = 0.0
    for m = 0..7
        for n = 0..7
            total += basis[mod(pos[0], 8), m] * basis[mod(pos[1], 8), n] * x[top+m, left+n]
        end
    end
    y[pos] = total / (1 + mod(pos[0], 8) + mod(pos[1], 8))
end

function y = block_dct(x, basis)
    y = zeros(size(x))
    parallel_do(size(x), y, x, basis, transform)
end

basis = cos(transpose(0..7) * (2*(0..7) + 1) * pi / 16) / 2
img = noise([1200,1600], 1) - 0.5
benchmark(() -> block_dct(img, basis))
