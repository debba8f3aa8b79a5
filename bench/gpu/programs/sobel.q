% Sobel gradient magnitude, as a loop nest over the interior.

import "../../programs/harness.q"

function edges = sobel(x)
    [M,N] = size(x)
    edges = zeros(M, N)
    for i = 1..M-2
        for j = 1..N-2
            gx = x[i-1,j+1] + 2*x[i,j+1] + x[i+1,j+1] - x[i-1,j-1] - 2*x[i,j-1] - x[i+1,j-1]
            gy = x[i+1,j-1] + 2*x[i+1,j] + x[i+1,j+1] - x[i-1,j-1] - 2*x[i-1,j] - x[i-1,j+1]
            edges[i,j] = sqrt(gx^2 + gy^2)
        end
    end
end

function [] = main(n : int)
    x = noise([n,n], 1)
    benchmark(() -> sobel(x))
end
