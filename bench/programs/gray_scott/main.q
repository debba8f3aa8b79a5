% 60 steps of a reaction and diffusion of two substances on a periodic 512x512 grid, kept in an object.

import "../harness.q"

function [] = __kernel__ react(u2 : mat, v2 : mat, u : mat'circular, v : mat'circular, pos : ivec2)
    lu = u[pos-[1,0]] + u[pos+[1,0]] + u[pos-[0,1]] + u[pos+[0,1]] - 4*u[pos]
    lv = v[pos-[1,0]] + v[pos+[1,0]] + v[pos-[0,1]] + v[pos+[0,1]] - 4*v[pos]
    rate = u[pos] * v[pos]^2
    u2[pos] = u[pos] + 0.16*lu - rate + 0.035*(1 - u[pos])
    v2[pos] = v[pos] + 0.08*lv + rate - 0.1*v[pos]
end

function [] = advance(state)
    u = zeros(size(state.u))
    v = zeros(size(state.v))
    parallel_do(size(u), u, v, state.u, state.v, react)
    state.u = u
    state.v = v
end

function v = simulate(u0, v0, steps)
    state = object()
    state.u = u0
    state.v = v0
    for step = 1..steps
        advance(state)
    end
    v = state.v
end

u0 = noise([512,512], 1)
v0 = noise([512,512], 2) / 2
benchmark(() -> simulate(u0, v0, 60))
