assert(eye(2) == [[1, 0], [0, 1]])
assert(diag([1, 2]) == [[1, 0], [0, 2]])
assert(diag([[1, 2, 3], [4, 5, 6]]) == [1, 5])
assert(linspace(1, 2, 3) == [1, 1.5, 2])
assert(linspace(4, 9, 1) == [4])
assert(linspace(0.1, 0.7, 7)[6] == 0.7)
assert(type(uint8_to_float(vec[uint8](2)), "vec"))
assert(type(uint16_to_float(vec[uint16](2)), "vec"))
---
assert(size(transpose([1, 2, 3])) == [3, 1])
assert(transpose(transpose([1, 2, 3])) == [1, 2, 3])
assert(transpose(5) == 5)
assert(herm_transpose([[1, 2i], [3, 4]]) == [[1, 3], [-2i, 4]])
assert(type(transpose(mat[uint8](2, 3)), "mat[uint8]"))
assert(transpose(`1, "a"')[1, 0] == "a")
---
assert(repmat([1, 2], [2, 2]) == [[1, 2, 1, 2], [1, 2, 1, 2]])
assert(repmat(7, [1, 3]) == [7, 7, 7])
assert(repmat(eye(2), [1, 1, 3])[:, :, 2] == eye(2))
assert(isempty(repmat(eye(2), [0, 1])))
wide = repmat([[1, 2], [3, 4]], [1, 2, 1, 2])
assert(size(wide) == [2, 4, 1, 2])
assert(wide[1, 2, 0, 1] == 3)
---
C = reshape(0..23, [2, 3, 4])
S = shuffledims(C, [2, 0, 1])
assert(size(S) == [4, 2, 3])
assert(S[3, 1, 2] == C[1, 2, 3])
assert(S[1, 0, 2] == C[0, 2, 1])
assert(shuffledims([[1, 2, 3], [4, 5, 6]], [1, 0]) == [[1, 4], [2, 5], [3, 6]])
H = shuffledims(reshape(0..23, [2, 3, 2, 2]), [3, 0, 1, 2])
assert(size(H) == [2, 2, 3, 2])
assert(H[1, 0, 2, 1] == 11)
---
assert(circshift([1, 2, 3], 1) == [3, 1, 2])
assert(circshift(reshape(1..3, [1, 1, 3]), 1) == reshape([3, 1, 2], [1, 1, 3]))
assert(circshift(reshape(1..3, [1, 1, 1, 3]), 1) == reshape([3, 1, 2], [1, 1, 1, 3]))
assert(circshift(reshape(0..3, [1, 2, 2]), 1) == reshape([2, 3, 0, 1], [1, 2, 2]))
assert(circshift([1, 2, 3], [0, -1]) == [2, 3, 1])
assert(circshift([[1, 2], [3, 4]], 1) == [[3, 4], [1, 2]])
assert(circshift([[1, 2], [3, 4]], [3, 1]) == [[4, 3], [2, 1]])
assert(circshift(reshape(0..15, [2, 2, 2, 2]), [0, 0, 0, 1])[1, 0, 0, 0] == 9)
---
assert(vertcat([1, 2], [[3, 4], [5, 6]]) == [[1, 2], [3, 4], [5, 6]])
assert(horzcat([1], 2, [], [3i]) == [1, 2, 3i])
assert(horzcat(eye(2), ones(2, 1)) == [[1, 0, 1], [0, 1, 1]])
assert(vertcat([], [1, 2]) == [1, 2])
assert(horzcat(zeros(2, 1, 3), ones(2, 2, 3))[1, :, 2] == [0, 1, 1])
assert(size(vertcat(ones(1, 2, 3), ones(2, 2, 3))) == [3, 2, 3])
assert(type(horzcat(vec[uint8](1), vec[uint8](2)), "vec[uint8]"))
assert(horzcat(vec[uint8](1), [0.5]) == [0, 0.5])
assert(horzcat(`"a"', `"b", 1')[1] == "b")
---
assert(ind2pos([2, 3, 4], 23) == [1, 2, 3])
assert(pos2ind([2, 3, 4], [1, 0, 2]) == 14)
dims = int([700000000, 3])
assert(pos2ind(dims, ind2pos(dims, 2000000003)) == 2000000003)
---
y = zeros(6)
parallel_do(6, __kernel__ (pos : int) -> y[pos] = pos2ind([3, 2], ind2pos([3, 2], 5 - pos)))
assert(y == 5..-1..0)
---
transpose(zeros(2, 2, 2))   % error: transpose needs a vec or a mat
---
repmat([1], [2, -1])   % error: repmat needs two or more counts
---
shuffledims(eye(2), [0, 0])   % error: shuffledims needs each dimension
---
vertcat([1, 2], [1, 2, 3])   % error: vertcat cannot join arrays of size [ 1, 2] and [ 1, 3]
---
% A long shift cuts the loop in two.
v = 0..99
for shift = [0, 1, 50, -37, 99, 100, 1234]
    assert(all(circshift(v, shift) == periodize(v - shift, 100)) && sum(circshift(v, shift) .* v) == sum(periodize(v - shift, 100) .* v))
end
assert(all(ifftshift(fftshift(0..100, 1), 1) == 0..100) && fftshift(0..100, 1)[50] == 0)
