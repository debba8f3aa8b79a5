% Linear algebra

% The singular value decomposition A = U * S * herm_transpose(V). S is real, diagonal and descending, with as many rows as the shorter side of A. The sign of each pair of vectors is arbitrary.
function [U, S, V] = svd[T](A : mat[T])
    [U, values, V, _] = __svd(A)
    S = diag(values)
end

% A vec of the singular values, descending.
function y = svdvals[T](A : mat[T])
    [y, _] = __singular_values(A)
end

% The number of singular values that are more than rounding.
function y : int = rank[T](A : mat[T])
    [_, count] = __singular_values(A)
    y = count[0]
end

% The ratio of the greatest singular value to the least.
function y = cond[T](A : mat[T])
    values = svdvals(A)
    y = values[0] / values[numel(values) - 1]
end

% The pseudo-inverse.
function y = pinv[T](A : mat[T])
    [U, values, V, count] = __svd(A)
    for k = 0..numel(values)-1
        values[k] = k < count[0] ? 1 / values[k] : 0.0
    end
    y = __product(V .* values, iscomplex(U) ? herm_transpose(U) : transpose(U))
end

% The X that brings A * X closest to B by least squares; of several, the shortest. A vec as B gives a vec.
function X = lstsq[T](A : mat[T], B)
    X = __like(__least_squares(A, __right_sides(A, B)), A, B)
end

% The eigenvectors of a symmetric or Hermitian matrix as columns, with arbitrary signs, and a vec of its eigenvalues, ascending. It reads the upper triangle.
function [V, d] = symeig[T](A : mat[T])
    __require_square(A, "symeig")
    [V, d] = __symeig(A)
end

% As symeig, for any real square matrix. Both are complex, and in no particular order.
function [V, d] = eig(A : mat)
    __require_square(A, "eig")
    [V, d] = __eig(A)
end

% The factors of A = Q * R. R is upper triangular, and Q has as many orthonormal columns as the shorter side of A.
function [Q, R] = qr[T](A : mat[T])
    [Q, R] = __qr(A)
end

% The factors of A[order, :] = L * U. L is lower triangular with ones on its diagonal, and U upper triangular.
function [L, U, order] = lu[T](A : mat[T])
    [L, U, order] = __lu(A)
end

% The upper triangular R with A = herm_transpose(R) * R, for a positive definite A. It reads the upper triangle.
function R = chol[T](A : mat[T])
    __require_square(A, "chol")
    R = __cholesky(A)
end
