% A filmic tone curve with a gamma.

import "../../programs/harness.q"

function y = tone_curve(x)
    exposed = 1 - exp(-2.5 * x)
    y = min(1.05 * (exposed + 0.001) .^ 0.45, 1)
end

function [] = main(n : int)
    x = noise([n,n], 1)
    benchmark(() -> tone_curve(x))
end
