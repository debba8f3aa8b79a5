% A first-order recursive filter down each column of a 3000x3000 image, written column by column.

import "../harness.q"

function y = decay(x)
    y = copy(x)
    for j = 0..size(x,1)-1
        for i = 1..size(x,0)-1
            y[i,j] += 0.9 * y[i-1,j]
        end
    end
end

img = noise([3000,3000], 1)
benchmark(() -> decay(img))
