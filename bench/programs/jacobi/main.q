% precision: double
% Jacobi iteration for Poisson's equation on a 400x500 grid, until no value moves by 0.015.

import "../harness.q"

function u = jacobi(f, tolerance)
    [M,N] = size(f)
    u = zeros(M, N)
    repeat
        v = zeros(M, N)
        for i = 1..M-2
            for j = 1..N-2
                v[i,j] = (u[i-1,j] + u[i+1,j] + u[i,j-1] + u[i,j+1] + f[i,j]) / 4
            end
        end
        change = max(abs(v - u))
        u = v
    until change < tolerance
end

function [] = main()
    f = noise([400,500], 1) - 0.5
    benchmark(() -> jacobi(f, 0.015))
end
