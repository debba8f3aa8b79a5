% Floyd and Steinberg's error diffusion of a 1000x1500 image.

import "../harness.q"

function y = dither(x)
    y = copy(x)
    [M,N] = size(y)
    for i = 0..M-2
        for j = 1..N-2
            level = y[i,j] > 512 ? 1024 : 0
            excess = floor((y[i,j] - level) / 16)
            y[i,j] = level
            y[i,j+1] += 7 * excess
            y[i+1,j-1] += 3 * excess
            y[i+1,j] += 5 * excess
            y[i+1,j+1] += excess
        end
    end
end

img = 1024 * noise([1000,1500], 1)
benchmark(() -> dither(img))
