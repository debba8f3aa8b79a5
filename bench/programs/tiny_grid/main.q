% 20,000 launches on a periodic 16x20 grid: diffusion with decay and an oscillating source.

import "../harness.q"

function [] = __kernel__ advance(v : mat, u : mat'circular, source : mat, drive : scalar, pos : ivec2)
    around = u[pos - [1,0]] + u[pos + [1,0]] + u[pos - [0,1]] + u[pos + [0,1]]
    v[pos] = 0.59 * u[pos] + 0.1 * around + drive * source[pos]
end

function u = simulate(source, steps)
    u = zeros(size(source))
    for step = 1..steps
        v = zeros(size(u))
        parallel_do(size(u), v, u, source, sin(step / 64), advance)
        u = v
    end
end

source = noise([16,20], 1) - 0.5
benchmark(() -> simulate(source, 20000))
