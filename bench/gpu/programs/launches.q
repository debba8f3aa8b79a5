% Filters 64 samples 2000 times, so that nearly all the time goes into launching.

import "../../programs/harness.q"

function [] = __kernel__ shift(y : vec, x : vec'circular, pos : int)
    y[pos] = 0.999*x[pos - 1] + 0.001*x[pos]
end

function u = repeated(x)
    u = x
    for step = 1..2000
        next = uninit(size(u))
        parallel_do(numel(u), next, u, shift)
        u = next
    end
end

function [] = main(n : int)
    x = noise([64], 1)
    benchmark(() -> repeated(x))
end
