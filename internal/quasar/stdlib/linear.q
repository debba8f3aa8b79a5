% Linear algebra
%
% Factorisations take real or complex matrices, and run on the host in 64 bits. Systems of up to 4 real or 16 complex
% equations are eliminated in the program's precision, so that a loop over pixels can solve one for each.

% The sum of the diagonal.
function y = trace[T](A : mat[T])
    y = 0.0 * sum(A[0..-1, 0..-1])
    for i = 0..min(size(A, 0), size(A, 1))-1
        y += A[i, i]
    end
end

% The p-norm over all elements, Euclidean by default. p may be 1/0.
function y = norm(x, p : scalar = 2)
    if p == 2
        y = sqrt(sum(__energy(1.0 * x)))
    elseif p == 1
        y = sum(abs(1.0 * x))
    elseif p == 1 / 0
        y = isempty(x) ? 0.0 : max(abs(1.0 * x))
    elseif p > 0
        % High powers of ordinary numbers would overflow.
        largest = isempty(x) ? 0.0 : max(abs(1.0 * x))
        unit = largest > 0 && isfinite(largest) ? largest : 1.0
        y = unit * sum((abs(1.0 * x) / unit) .^ p) ^ (1 / p)
    else
        error("norm needs a positive p, but got ", p)
    endif
end

% The cross product of two vectors of three elements.
function y = cross(a, b)
    if numel(a) != 3 || numel(b) != 3
        error("cross needs two vectors of three elements, but got ", numel(a), " and ", numel(b))
    endif
    y = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
end

% The Kronecker product: a copy of B for each element of A, multiplied by it.
function y = kron[T](A : mat[T], B)
    y = __kronecker(__promoted(A, B), __widened(B))
end

function y = __kronecker[T](A : mat[T], B)
    [P, Q] = size(B)
    y = mat[T](size(A, 0) * P, size(A, 1) * Q)
    for i = 0..size(A, 0)-1
        for p = 0..P-1
            for j = 0..size(A, 1)-1
                for q = 0..Q-1
                    y[i * P + p, j * Q + q] = A[i, j] * B[p, q]
                end
            end
        end
    end
end

% The determinant.
function y = det[T](A : mat[T])
    if __is_eliminated(A, "det")
        [pivots, _] = __elimination(__widened(A), zeros(size(A, 0), 0))
        y = prod(pivots)
    else
        [whole, _] = __determinant(A)
        y = whole[0]
    endif
end

% The logarithm of the determinant, without overflow. It is NaN if the determinant is negative.
function y = logdet[T](A : mat[T])
    if __is_eliminated(A, "logdet")
        [pivots, _] = __elimination(__widened(A), zeros(size(A, 0), 0))
        y = sum(log(abs(pivots))) + log(prod(pivots ./ max(abs(pivots), minvalue(scalar))))
    else
        [_, logarithm] = __determinant(A)
        y = logarithm[0]
    endif
end

% The inverse. A singular matrix is an error.
function y = inv[T](A : mat[T])
    y = __is_eliminated(A, "inv") ? __solution(A, eye(size(A, 0))) : __inverse(A)
end

% The X for which A * X is B, with A square. A vec as B gives a vec.
function X = linsolve[T](A : mat[T], B)
    here = __is_eliminated(A, "linsolve") || iscomplex(B) && size(A, 0) <= 16
    X = __like(here ? __solution(A, __right_sides(A, B)) : __solve(A, __right_sides(A, B)), A, B)
end

function X = __solution(A, B)
    [pivots, X] = __elimination(__promoted(A, B), __promoted(B, A))
    if !all(pivots)
        error("the matrix is singular; lstsq and pinv take any matrix")
    endif
end

function here = __is_eliminated(A, name : string)
    __require_square(A, name)
    here = size(A, 0) <= (iscomplex(A) ? 16 : 4)
end

function [] = __require_square(A, name : string)
    if size(A, 0) != size(A, 1)
        error(name, " needs a square matrix, but got the size ", size(A))
    endif
end

% Gaussian elimination. Each row that has a larger pivot is exchanged at once, so no index depends on the data.
% The pivots carry the sign of the exchanges, and their product is the determinant.
function [pivots, X] = __elimination[T](A : mat[T], B)
    n = size(A, 0)
    U = copy(A)
    X = copy(B)
    pivots = vec[T](n)
    for k = 0..n-1
        parity = 1.0
        for i = 0..n-1
            if i > k
                larger = abs(U[i, k]) > abs(U[k, k])
                parity = larger ? -parity : parity
                __exchange_rows(U, i, k, larger)
                __exchange_rows(X, i, k, larger)
            endif
        end
        pivots[k] = parity * U[k, k]
        for i = 0..n-1
            if i > k
                factor = U[i, k] / (U[k, k] + (U[k, k] == 0))
                __subtract_row(U, i, k, factor)
                __subtract_row(X, i, k, factor)
            endif
        end
    end
    for back = 0..n-1
        k = n - 1 - back
        for j = 0..size(X, 1)-1
            X[k, j] = X[k, j] / U[k, k]
        end
        for i = 0..n-1
            if i < k
                __subtract_row(X, i, k, U[i, k])
            endif
        end
    end
end

function [] = __exchange_rows(A, i : int, k : int, wanted)
    for j = 0..size(A, 1)-1
        upper = A[k, j]
        lower = A[i, j]
        A[k, j] = wanted ? lower : upper
        A[i, j] = wanted ? upper : lower
    end
end

function [] = __subtract_row(A, i : int, k : int, factor)
    for j = 0..size(A, 1)-1
        A[i, j] = A[i, j] - factor * A[k, j]
    end
end

% B with a row for each row of A. A vec stands for a column.
function y = __right_sides(A, B)
    if ndims(B) <= 2 && size(B, 0) == size(A, 0)
        y = __widened(B)
    elseif ndims(B) == 1 && numel(B) == size(A, 0)
        y = transpose(B)
    else
        error("the right side must have a row for each of the matrix, but their sizes are ", size(B), " and ", size(A))
    endif
end

function y = __like(X, A, B)
    y = X
    if size(B, 0) != size(A, 0)
        y = transpose(X)
    endif
end
