% The phase correlation of two 600x800 images, whose peak is the shift between them.

import "../harness.q"

function surface = phase_correlation(a, b)
    cross = fft2(a) .* conj(fft2(b))
    surface = real(ifft2(cross ./ (abs(cross) + 1)))
end

a = noise([600,800], 1) - 0.5
b = noise([600,800], 2) - 0.5
benchmark(() -> phase_correlation(a, b))
