% One level of the 5/3 wavelet of a 2048x2048 image, lifted in place along the rows and then the columns.

import "../harness.q"

function y = lift(x)
    y = copy(x)
    [M,N] = size(y)
    for i = 0..M-1
        for j = 1..2..N-3
            y[i,j] -= 0.5 * (y[i,j-1] + y[i,j+1])
        end
        for j = 2..2..N-2
            y[i,j] += 0.25 * (y[i,j-1] + y[i,j+1])
        end
    end
    for j = 0..N-1
        for i = 1..2..M-3
            y[i,j] -= 0.5 * (y[i-1,j] + y[i+1,j])
        end
        for i = 2..2..M-2
            y[i,j] += 0.25 * (y[i-1,j] + y[i+1,j])
        end
    end
end

img = noise([2048,2048], 1)
benchmark(() -> lift(img))
