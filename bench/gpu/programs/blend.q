% Blends two images under a mask.

import "../../programs/harness.q"

function [] = main(n : int)
    a = noise([n,n], 1)
    b = noise([n,n], 2)
    mask = noise([n,n], 3)
    benchmark(() -> mask .* a + (1 - mask) .* b)
end
