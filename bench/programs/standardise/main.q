% Scales each column of a 20000x300 table to zero mean and unit variance.

import "../harness.q"

function z = standardise(x)
    rows = size(x, 0)
    centred = x - repmat(mean(x, 0), [rows,1])
    deviation = sqrt(sum(centred .^ 2, 0) / (rows - 1))
    z = centred ./ repmat(deviation, [rows,1])
end

table = noise([20000,300], 1)
benchmark(() -> standardise(table))
