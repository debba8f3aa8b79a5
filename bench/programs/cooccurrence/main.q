% Counts the pairs of 64 grey levels that are neighbours in a 3000x3000 image.

import "../harness.q"

function pairs = cooccurrence(x)
    pairs = zeros(64, 64)
    for i = 0..size(x,0)-1
        for j = 0..size(x,1)-2
            pairs[int(64 * x[i,j]), int(64 * x[i,j+1])] += 1
        end
    end
end

img = noise([3000,3000], 1)
benchmark(() -> cooccurrence(img))
