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

% Two mats with a row for each element of y and a column for each of x. X repeats x, and Y repeats y.
function [X, Y] = meshgrid(x, y = x)
    X = repmat(reshape(x, 1, numel(x)), [numel(y), 1])
    Y = repmat(reshape(y, numel(y), 1), [1, numel(x)])
end

% The frequencies of the n elements that fft1 gives, in cycles per sample.
function y = fftfreq(n : int)
    y = zeros(n)
    for k = 0..n-1
        y[k] = (2 * k < n ? k : k - n) / n
    end
end

% A symmetric Hann window of n samples.
function y = hann(n : int)
    y = __raised_cosine(n, 0.5)
end

% A symmetric Hamming window of n samples.
function y = hamming(n : int)
    y = __raised_cosine(n, 0.54)
end

function y = __raised_cosine(n : int, middle : scalar)
    y = zeros(n)
    for k = 0..n-1
        y[k] = n == 1 ? 1.0 : middle - (1 - middle) * cos(2 * pi * k / (n - 1))
    end
end

% The elements on and above diagonal k, with zeros below.
function y = triu[T](x : mat[T], k : int = 0)
    y = __band(x, k, size(x, 1))
end

% The elements on and below diagonal k, with zeros above.
function y = tril[T](x : mat[T], k : int = 0)
    y = __band(x, -size(x, 0), k)
end

function y = __band[T](x : mat[T], lowest : int, highest : int)
    y = mat[T](size(x))
    nothing : T = 0
    for i = 0..size(x, 0)-1
        for j = 0..size(x, 1)-1
            y[i, j] = j - i >= lowest && j - i <= highest ? x[i, j] : nothing
        end
    end
end
