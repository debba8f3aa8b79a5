% City-block distances to the brightest pixels of a 1500x2000 image, in a sweep down and a sweep up.

import "../harness.q"

function d = distances(x)
    [M,N] = size(x)
    d = 10000 * (x < 0.998)
    for i = 1..M-1
        for j = 1..N-1
            d[i,j] = min(d[i,j], min(d[i-1,j], d[i,j-1]) + 1)
        end
    end
    for i = M-2..-1..0
        for j = N-2..-1..0
            d[i,j] = min(d[i,j], min(d[i+1,j], d[i,j+1]) + 1)
        end
    end
end

img = noise([1500,2000], 1)
benchmark(() -> distances(img))
