% Ten steps of the heat equation in a 120x130x140 volume that is held at zero outside.

import "../harness.q"

function [] = __kernel__ conduct(v : cube, u : cube'safe, rate : scalar, pos : ivec3)
    around = u[pos - [1,0,0]] + u[pos + [1,0,0]] + u[pos - [0,1,0]] + u[pos + [0,1,0]] +
             u[pos - [0,0,1]] + u[pos + [0,0,1]]
    v[pos] = u[pos] + rate * (around - 6*u[pos])
end

function u = heat(start, steps)
    u = copy(start)
    v = uninit(size(u))
    for step = 1..steps/2
        parallel_do(size(u), v, u, 0.1, conduct)
        parallel_do(size(u), u, v, 0.1, conduct)
    end
end

start = noise([120,130,140], 1) - 0.5
benchmark(() -> heat(start, 10))
