% Linear algebra

% The singular value decomposition A = U * S * transpose(V). S is diagonal and descending, with as many rows as the shorter side of A.
function [U, S, V] = svd(A : mat)
    [U, values, V, _] = __thin_svd(A)
    S = diag(values)
end

function [U, values, V, rank : int] = __thin_svd(A)
    [U, values, V, count] = __svd(A)
    n = min(size(A, 0), size(A, 1))
    U = reshape(U, size(A, 0), n)
    values = reshape(values, n)
    V = reshape(V, size(A, 1), n)
    rank = count[0]
end

% A vec of the singular values, descending.
function y = svdvals(A : mat)
    [values, _] = __singular_values(A)
    y = reshape(values, min(size(A, 0), size(A, 1)))
end

% The number of singular values that are more than rounding.
function y : int = rank(A : mat)
    [_, count] = __singular_values(A)
    y = count[0]
end

% The ratio of the greatest singular value to the least.
function y = cond(A : mat)
    values = svdvals(A)
    y = values[0] / values[numel(values) - 1]
end

% The pseudo-inverse.
function y = pinv(A : mat)
    [left, right] = __pseudo_inverse(A)
    y = __product(left, right)
end

% The X that brings A * X closest to B by least squares; of several, the shortest. A vec as B gives a vec.
function X = lstsq(A : mat, B : mat)
    [left, right] = __pseudo_inverse(A)
    X = __like(__product(left, __product(right, __right_sides(A, B))), A, B)
end

function [left, right] = __pseudo_inverse(A)
    [U, values, V, count] = __thin_svd(A)
    for k = 0..numel(values)-1
        values[k] = k < count ? 1 / values[k] : 0.0
    end
    left = V .* values
    right = transpose(U)
end

% The eigenvectors of a symmetric matrix as columns, and a vec of its eigenvalues, ascending. It reads the upper triangle.
function [V, d] = symeig(A : mat)
    __require_square(A, "symeig")
    [V, d] = __symeig(A)
    V = reshape(V, size(A))
    d = reshape(d, size(A, 0))
end

% As symeig, for any square matrix. Both are complex, and in no particular order.
function [V, d] = eig(A : mat)
    __require_square(A, "eig")
    [vectors_re, vectors_im, values_re, values_im] = __eig(A)
    V = complex(reshape(vectors_re, size(A)), reshape(vectors_im, size(A)))
    d = complex(reshape(values_re, size(A, 0)), reshape(values_im, size(A, 0)))
end

% The factors of A = Q * R. R is upper triangular, and Q has as many orthonormal columns as the shorter side of A.
function [Q, R] = qr(A : mat)
    [Q, R] = __qr(A)
    n = min(size(A, 0), size(A, 1))
    Q = reshape(Q, size(A, 0), n)
    R = triu(reshape(R, n, size(A, 1)))
end

% The factors of A[order, :] = L * U. L is lower triangular with ones on its diagonal, and U upper triangular.
function [L, U, order] = lu(A : mat)
    [both, order] = __lu(A)
    both = reshape(both, size(A))
    n = min(size(A, 0), size(A, 1))
    L = tril(both[:, 0..n-1], -1)
    for i = 0..n-1
        L[i, i] = 1
    end
    U = triu(both[0..n-1, :])
    order = int(reshape(order, size(A, 0)))
end

% The upper triangular R with A = transpose(R) * R, for a symmetric positive definite A.
function R = chol(A : mat)
    __require_square(A, "chol")
    R = triu(reshape(__cholesky(A), size(A)))
end
