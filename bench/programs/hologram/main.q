% The intensity of 40 interfering spherical waves on a 256x256 screen, in complex arithmetic.

import "../harness.q"

function intensity = hologram(sources, n)
    intensity = zeros(n, n)
    for i = 0..n-1
        for j = 0..n-1
            field = 0i
            for s = 0..size(sources, 0)-1
                r = sqrt((i/n - sources[s,0])^2 + (j/n - sources[s,1])^2 + (1 + sources[s,2])^2)
                field += exp(1i * 60 * r) / r
            end
            intensity[i,j] = abs(field)^2
        end
    end
end

sources = noise([40,3], 1)
benchmark(() -> hologram(sources, 256))
