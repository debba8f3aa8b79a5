% precision: double
% Gaussian elimination of a 500x500 matrix that needs no pivoting, row by row.

import "../harness.q"

function a = eliminate(matrix)
    a = copy(matrix)
    n = size(a, 0)
    for k = 0..n-2
        for i = k+1..n-1
            a[i,k] /= a[k,k]
            for j = k+1..n-1
                a[i,j] -= a[i,k] * a[k,j]
            end
        end
    end
end

matrix = noise([500,500], 1) - 0.5 + 30 * eye(500)
benchmark(() -> eliminate(matrix))
