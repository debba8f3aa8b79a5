% Ten products of a vector with a sparse matrix of 100,000 compressed rows of uneven length.

import "../harness.q"

function y = multiply(starts, columns, values, x)
    y = zeros(numel(x))
    for row = 0..numel(x)-1
        for k = starts[row]..starts[row+1]-1
            y[row] += values[k] * x[columns[k]]
        end
    end
end

function x = iterate(starts, columns, values, x0, rounds)
    x = x0
    for r = 1..rounds
        x = multiply(starts, columns, values, x)
    end
end

function [] = main()
    N = 100000
    lengths = 4 + 16 * noise([N], 1)
    offsets = 4096 * noise([20*N], 2)
    starts = vec[int](N + 1)
    columns = vec[int](20*N)
    for row = 0..N-1
        starts[row+1] = starts[row] + int(lengths[row])
        for k = starts[row]..starts[row+1]-1
            columns[k] = mod(row + int(offsets[k]), N)
        end
    end
    values = noise([20*N], 3) - 0.5
    x = noise([N], 4)
    benchmark(() -> iterate(starts, columns, values, x, 10))
end
