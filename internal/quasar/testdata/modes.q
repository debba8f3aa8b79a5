data = [1, 2, 3, 4]
safe : vec'safe = data
circular : vec'circular = data
mirror : vec'mirror = data
clamped : vec'clamped = data
unchecked : vec'unchecked = data
assert(safe[-2..5] == [0, 0, 1, 2, 3, 4, 0, 0] && unchecked[1000000000] == 0)
assert(circular[-2..5] == [3, 4, 1, 2, 3, 4, 1, 2])
assert(mirror[-2..5] == [3, 2, 1, 2, 3, 4, 4, 3])
assert(clamped[-2..5] == [1, 1, 1, 2, 3, 4, 4, 4])

% A plain store outside is dropped, and a compound one is mapped.
safe[4] = 9; circular[4] = 9; unchecked[-1] = 9; safe[4] += 9
assert(data == [1, 2, 3, 4])
circular[4] += 10; clamped[9] *= 2
safe[3..5] = [0, 7, 7]
assert(data == [11, 2, 3, 0])
---
type image : mat'clamped
A : image = [[1, 2], [3, 4]]
B = A
corner = () -> B[5, 5]
assert(B[-1, 9] == 2 && corner() == 4)
peek = x -> x[5, 5]                 % error: index [5, 5] is outside an array of size 2x2
peek(A)
---
empty : mat'circular = zeros(0, 3)
assert(empty[1, 1] == 0)
---
type holder : class
    ring : vec'circular
end
assert(holder([1, 2]).ring[3] == 2)
---
function [] = __kernel__ shift(x : vec'checked, y : vec, pos : int)
    y[pos] = x[pos + 1]             % error: index 4 is outside an array of size 1x4
end
parallel_do(4, zeros(4), zeros(4), shift)
