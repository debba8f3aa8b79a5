% Zeroes the dark pixels in a copy of a 3000x3000 image.

import "../harness.q"

function y = threshold(x)
    y = copy(x)
    for i = 0..size(x,0)-1
        for j = 0..size(x,1)-1
            if y[i,j] < 0.5
                y[i,j] = 0
            endif
        end
    end
end

img = noise([3000,3000], 1)
benchmark(() -> threshold(img))
