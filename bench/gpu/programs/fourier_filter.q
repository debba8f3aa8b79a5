% Filters an image in the frequency domain.

import "../../programs/harness.q"

function [] = main(n : int)
    x = noise([n,n], 1)
    response = noise([n,n], 2)
    benchmark(() -> real(ifft2(fft2(x) .* response)))
end
