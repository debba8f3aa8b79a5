% Complex matrices, of a size that is eliminated in place and of one that is not.
for n = [3, 19]
    A = complex(rand(n, n), rand(n, n)) + n * eye(n)
    H = A + herm_transpose(A)
    B = rand(n, 2)
    [U, S, V] = svd(A)
    assert(!iscomplex(S) && max(abs(U * S * herm_transpose(V) - A)) < 1e-4)
    assert(max(abs(svdvals(A) - diag(S))) < 1e-4 && rank(A) == n)
    [V, d] = symeig(H)
    assert(!iscomplex(d) && max(abs(V * diag(d) * herm_transpose(V) - H)) < 1e-4)
    [Q, R] = qr(A)
    assert(max(abs(Q * R - A)) < 1e-4)
    R = chol(H)
    assert(max(abs(herm_transpose(R) * R - H)) < 1e-4)
    [L, U, order] = lu(A)
    assert(max(abs(L * U - A[order, :])) < 1e-4)
    assert(abs(det(A) / prod(diag(U)) - 1) < 1e-4 && abs(exp(logdet(A) - log(det(A))) - 1) < 1e-4)
    assert(max(abs(A * inv(A) - eye(n))) < 1e-5 && max(abs(pinv(A) - inv(A))) < 1e-5)
    assert(max(abs(A * linsolve(A, B) - B)) < 1e-5 && max(abs(lstsq(A, B) - linsolve(A, B))) < 1e-5)
    assert(max(abs(real(A) * linsolve(real(A), 1i * B) - 1i * B)) < 1e-5)
end
---
% Integers, single rows and columns, and numbers.
assert(det(int(2 * eye(6))) == 64 && all(svdvals(cast([[3, 0], [0, 4]], uint8)) == [4, 3]))
[U, S, V] = svd([3, 4])
assert(all(size(U) == [1, 1]) && all(size(V) == [2, 1]) && abs(S[0] - 5) < 1e-6)
[Q, R] = qr(transpose([3, 4]))
assert(all(size(Q) == [2, 1]) && abs(R[0] + 5) < 1e-6)
assert(abs(lstsq(transpose([1, 2]), [2, 4])[0] - 2) < 1e-6 && all(lstsq(zeros(3, 2), [1, 2, 3]) == [0, 0]))
---
% Tiny symmetric matrices are rotated in place: with equal, zero and very different eigenvalues, and for each pixel.
for A = `[5], zeros(2, 2), [[2, 1], [9, 2]], ones(3, 3), eye(3), [[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[1e30, 1, 1], [1, 1, 1], [1, 1, 1e-30]], rand(4, 4)'
    [V, d] = symeig(A)
    whole = triu(A) + transpose(triu(A, 1))
    assert(max(abs((V .* d) * transpose(V) - whole)) <= 1e-6 * max(abs(d)))
    assert(max(abs(transpose(V) * V - eye(size(A, 0)))) < 1e-6 && all(sort(d) == d))
end
x = rand(20, 20)
least = zeros(20, 20)
for i = 0..19
    for j = 0..19
        [V, d] = symeig([[2, x[i, j]], [x[i, j], 2]])
        least[i, j] = d[0]
    end
end
assert(max(abs(least - (2 - x))) < 1e-6)
---
symeig([[1, 0 / 0], [0, 1]]) % error: the matrix holds NaN or infinity
---
% A power keeps infinities as the written product does, and is a new array
a = [[1 / 0.0, 2], [3, 4]]
b = a ^ 1
b[0,1] = 7
c = a ^ 2
print b[1,0], " ", a[0,1], " ", c[1,1], " ", c[0,0] % prints: 3 2 22 Infinity
