% Making arrays

% The n x n identity matrix.
function y = eye(n : int)
    y = zeros(n, n)
    for i = 0..n-1
        y[i, i] = 1
    end
end

% A vec of n evenly spaced numbers from a to b.
function y = linspace(a : scalar, b : scalar, n : int)
    y = zeros(n)
    for k = 0..n-1
        y[k] = k > 0 && k == n - 1 ? b : a + (b - a) * k / max(n - 1, 1)
    end
end

% The diagonal of a mat as a vec, or a diagonal mat made from a row or a column.
function y = diag[T](x : mat[T])
    [M, N] = size(x)
    if M == 1 || N == 1
        y = mat[T](M * N, M * N)
        for i = 0..M*N-1
            y[i, i] = x[i]
        end
    else
        y = vec[T](min(M, N))
        for i = 0..min(M, N)-1
            y[i] = x[i, i]
        end
    endif
end

% The same values as scalar, not rescaled.
function y = uint8_to_float(x)
    y = float(x)
end

% The same values as scalar, not rescaled.
function y = uint16_to_float(x)
    y = float(x)
end
