% The product of two 500x500 matrices, as the three loops of its definition.

import "../harness.q"

function c = product(a, b)
    c = zeros(size(a,0), size(b,1))
    for i = 0..size(a,0)-1
        for j = 0..size(b,1)-1
            for k = 0..size(a,1)-1
                c[i,j] += a[i,k] * b[k,j]
            end
        end
    end
end

a = noise([500,500], 1) - 0.5
b = noise([500,500], 2) - 0.5
benchmark(() -> product(a, b))
