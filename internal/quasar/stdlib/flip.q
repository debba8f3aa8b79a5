% Flipping and turning

% Reverses the order along dimension d; by default along each row, or down a column.
function y = flip[T](x : cube[T], d : int = __running_dimension(x))
    __require_dimension(d)
    [M, N, K] = size(x)
    y = cube[T](M, N, K)
    for i = 0..M-1
        for j = 0..N-1
            for k = 0..K-1
                y[i, j, k] = x[d == 0 ? M - 1 - i : i, d == 1 ? N - 1 - j : j, d == 2 ? K - 1 - k : k]
            end
        end
    end
end

function [] = __require_dimension(d : int)
    if d < 0
        error("dimensions count from 0, so there is no dimension ", d)
    endif
end
