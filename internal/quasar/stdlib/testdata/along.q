A = [[1, 2, 3], [4, 5, 9]]
assert(sum(A, 0) == [5, 7, 12] && sum(A, 1) == transpose([6, 18]) && sum(A, 2) == A && sum(A, 5) == A)
assert(prod(A, 0) == [4, 10, 27] && prod(A, 1) == transpose([6, 180]) && mean(A, 0) == [2.5, 3.5, 6])
assert(sum(1i * A, 0) == [5i, 7i, 12i] && sum(zeros(0, 2), 0) == [0, 0] && sum(4, 0) == 4)
assert(cumsum(A) == [[1, 3, 6], [4, 9, 18]] && cumsum(A, 0) == [[1, 2, 3], [5, 7, 12]] && cumsum(A, 2) == A)
assert(cumprod([1, 2, 3i]) == [1, 2, 6i] && cumsum(transpose([1, 2])) == transpose([1, 3]) && isempty(cumsum([])))
assert(var([1, 2, 3]) == 1 && std([2, 6, 4]) == 2 && var(5) == 0)
---
C = reshape(0..23, [2, 3, 4])
assert(size(sum(C, 0)) == [1, 3, 4] && size(sum(C, 1)) == [2, 1, 4] && size(mean(C, 2)) == [2, 3])
assert(sum(C, 0)[0, 1, 2] == 24 && sum(C, 1)[1, 0, 3] == 57 && mean(C, 2)[1, 2] == 21.5)
assert(cumsum(C, 2)[1, 2, 3] == 86 && cumsum(C, 1)[1, 2, 3] == 57)
H = reshape(0..23, [2, 3, 2, 2])
assert(size(sum(H, 1)) == [2, 1, 2, 2] && sum(H, 3)[1, 2, 1] == 45 && cumsum(H, 0)[1, 2, 1, 1] == 34)
---
bytes = mat[uint8](2, 2)
bytes[:, :] = 200
assert(sum(bytes, 0) == [400, 400] && cumsum(bytes)[1, 1] == 400 && (bytes * bytes)[0, 0] == 80000)
---
A = [[1, 2], [3, 4]]
assert(A * A == [[7, 10], [15, 22]] && [1, 1] * A == [4, 6] && A * [1, 1] == [3, 7])
assert(transpose([1, 2]) * [3, 4] == [[3, 4], [6, 8]] && [1, 2] * transpose([3, 4]) == 11 && [1, 2] * [3, 4] == [3, 8])
assert(A * (1i * A) == 1i * (A * A) && [2] * A == 2 * A && zeros(2, 0) * zeros(0, 2) == zeros(2, 2))
---
y = zeros(2, 3) * zeros(2, 3)   % error: the sizes [ 2, 3] and [ 2, 3] do not fit
---
sum(eye(2), -1)   % error: there is no dimension -1
