% Combines complex 512x512 images from 24 MRI coils by their sensitivities, and takes the modulus.

import "../harness.q"

function img = combine(signals, sensitivities)
    matched = sum(conj(sensitivities) .* signals, 2)
    power = sum(abs(sensitivities) .^ 2, 2)
    img = abs(matched ./ power)
end

dims = [512,512,24]
signals = complex(noise(dims, 1) - 0.5, noise(dims, 2) - 0.5)
sensitivities = complex(noise(dims, 3) - 0.5, noise(dims, 4) - 0.5)
benchmark(() -> combine(signals, sensitivities))
