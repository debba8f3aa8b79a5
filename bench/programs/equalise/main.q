% Equalises the histogram of a 3000x3000 image of bytes.

import "../harness.q"

function y = equalise(x)
    counts = zeros(256)
    for i = 0..size(x,0)-1
        for j = 0..size(x,1)-1
            counts[x[i,j]] += 1
        end
    end
    levels = floor(cumsum(counts) / numel(x) * 255)
    y = mat[uint8](size(x))
    for i = 0..size(x,0)-1
        for j = 0..size(x,1)-1
            y[i,j] = levels[x[i,j]]
        end
    end
end

img = mat[uint8](3000, 3000)
img[:,:] = floor(256 * noise([3000,3000], 1))
benchmark(() -> equalise(img))
