% The summed-area table of a 2000x3000 image, by a running sum along each row.

import "../harness.q"

function table = summed_area(x)
    [M,N] = size(x)
    table = zeros(M + 1, N + 1)
    for i = 0..M-1
        running = 0.0
        for j = 0..N-1
            running += x[i,j]
            table[i+1,j+1] = table[i,j+1] + running
        end
    end
end

img = noise([2000,3000], 1) - 0.5
benchmark(() -> summed_area(img))
