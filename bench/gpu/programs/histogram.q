% A histogram of 256 bins.

import "../../programs/harness.q"

function bins = histogram_of(x)
    bins = zeros(256)
    parallel_do(size(x), __kernel__ (pos : ivec2) -> bins[int(256 * x[pos])] += 1)
end

function [] = main(n : int)
    x = noise([n,n], 1) .^ 2
    benchmark(() -> histogram_of(x))
end
