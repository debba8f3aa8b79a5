% Ten steps of diffusion on a torus, as a kernel.

import "../../programs/harness.q"

function [] = __kernel__ diffuse(y : mat, x : mat'circular, pos : ivec2)
    y[pos] = 0.6*x[pos] + 0.1*(x[pos + [-1,0]] + x[pos + [1,0]] + x[pos + [0,-1]] + x[pos + [0,1]])
end

function u = diffusion(x)
    u = x
    for step = 1..10
        next = uninit(size(u))
        parallel_do(size(u), next, u, diffuse)
        u = next
    end
end

function [] = main(n : int)
    x = noise([n,n], 1)
    benchmark(() -> diffusion(x))
end
