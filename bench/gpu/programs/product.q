% A matrix product.

import "../../programs/harness.q"

function [] = main(n : int)
    a = noise([n,n], 1) - 0.5
    b = noise([n,n], 2) - 0.5
    benchmark(() -> a * b)
end
