% Total-variation denoising of a 512x512 image: 40 rounds of Chambolle's dual projection.

import "../harness.q"

function [] = __kernel__ primal(u : mat, f : mat, py : mat, px : mat, weight : scalar, pos : ivec2)
    u[pos] = f[pos] + weight * (py[pos] - py[pos - [1,0]] + px[pos] - px[pos - [0,1]])
end

function [] = __kernel__ dual(py : mat, px : mat, u : mat'clamped, step : scalar, pos : ivec2)
    gy = u[pos + [1,0]] - u[pos]
    gx = u[pos + [0,1]] - u[pos]
    shrink = 1 + step * sqrt(gy^2 + gx^2)
    py[pos] = (py[pos] + step * gy) / shrink
    px[pos] = (px[pos] + step * gx) / shrink
end

function u = denoise(f, weight, rounds)
    u = copy(f)
    py = zeros(size(f))
    px = zeros(size(f))
    for k = 1..rounds
        parallel_do(size(f), py, px, u, 0.125 / weight, dual)
        parallel_do(size(f), u, f, py, px, weight, primal)
    end
end

img = noise([512,512], 1)
benchmark(() -> denoise(img, 0.1, 40))
