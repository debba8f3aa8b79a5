% Shapes
assert(size(zeros(3)) == [1, 3] && size(zeros(2, 3, 1)) == [2, 3] && size([]) == [1, 0])
assert(size(mat([2, 3, 4])) == [2, 3, 4])
assert(size(cube{4}(2, 1, 1, 2)) == [2, 1, 1, 2])
assert(size(mat2x2()) == [2, 2])
assert([0..3] == 0..3)
assert(size([0..3, 4..7]) == [2, 4])
assert([1, 2..3, 4] == 1..4)
assert(size([[[1, 2], [3, 4]], [[5, 6], [7, 8]]]) == [2, 2, 2])
assert(size([[[1, 2]], [[3, 4]]]) == [2, 1, 2])
v = [1, 2]
v[0] = 0.5
assert(v[0] == 0.5)
[rows, columns, planes] = size(zeros(2, 3))
[first] = size(zeros(4, 3))
assert(rows == 2 && columns == 3 && planes == 1 && first == 4)
[v, rows] = [rows, v]
assert(v == 2 && numel(rows) == 2)
[a, b] = 1..3                       % error: cannot unpack a vec of size 1x3 into 2 targets
---
x = [[1, 2], [3]]                   % error: cannot stack arrays of sizes 1x2 and 1x1
---
x = zeros(100000, 100000)           % error: cannot allocate an array of size 100000x100000
---
assert(numel(5..1) == 0 && numel(1.1..0.1..1.3) == 3 && (1..-0.5..0) == [1, 0.5, 0])
assert((16777216..16777218)[1] == 16777217 && mod([16777217, 0][0], 2) == 1)
r = 1..0..2                         % error: the step of a range is 0
---
assert((0..int64(2)) == [0, 1, 2])
for offset = 0..1000000000..int64(5) * 1000000000   % error: a range counts in 32 bits, which do not hold 5000000000
end
---
for k = 4..5
    for offset = 0..int64(k)^16      % error: a range counts in 32 bits
        break
    end
end
---
for k = 1..2
    for offset = 0..4096..k * 2e9    % error: a range counts in 32 bits
        break
    end
end
---
% Reading
A = reshape(0..11, [3, 4])
C = reshape(0..23, [2, 3, 4])
assert(A[1.9, 2] == 6 && A[[2, 1]] == 9 && A[7] == 7 && A[1, 2, 0] == 6 && C[1, 2] == 20 && C[[1, 1]] == 16)
assert(size(A[1, :]) == [1, 4])
assert(size(A[:, 1]) == [3, 1])
assert(size(C[1, 1, :]) == [1, 4])
assert(size(C[1, :, :]) == [1, 3, 4])
assert(A[2..-1..0, [3, 0]] == [[11, 8], [7, 4], [3, 0]])
assert(numel(A[1..0, :]) == 0)
assert(A[:] == 0..11)
assert(A[:, 1][2] == 9)
assert(size(A[:, 1][0..1]) == [2, 1])
assert(C[...[1, 2, 3]] == 23)
row = [5, 6, 7]
assert(row[[0, 2]] == [5, 7] && row[[[0, 1], [2, 2]]] == [[5, 6], [7, 7]])
declared : mat = row
assert(declared[[0, 2]] == 7)
slice = A[0, :]
slice[0] = 99
assert(A[0, 0] == 0)
---
x = zeros(4, 6)[5, 7]               % error: index [5, 7] is outside an array of size 4x6
---
x = zeros(4)
x[5] = 1                            % error: index 5 is outside an array of size 1x4
---
x = zeros(4, 6)[1, 2..9]            % error: index [1, 6] is outside an array of size 4x6
---
x = zeros(4, 6)[[-1, 0]]            % error: index [-1, 0] is outside an array of size 4x6
---
x = zeros(2, 0)[1]                  % error: index 1 is outside an array of size 2x0
---
x = zeros(4)(1)                     % error: arrays are indexed with [ ]
---
x = 3
y = x[0]                            % error: cannot index an int
---
% Writing
v = 0..4
v[1..4] = v[0..3]
v[4..-1..0] = v
assert(v == [3, 2, 1, 0, 0])
A = zeros(2, 3)
A[:, 0] = [1, 2]
A[:, 0] += [10, 20]
A[1, 1..2] = 7
A[[0, 2]] -= 1
assert(A == [[11, 0, -1], [22, 7, 7]])
A[:, :] = zeros(3, 2)               % error: cannot store a mat of size 3x2 in a selection of size 2x3
---
A = ones(2, 2)
B = A
A += 1
assert(B[0, 0] == 2)
A += 1i
assert(B[0, 0] == 2 && imag(A[0, 0]) == 1)
ints = vec[int](2)
alias = ints
ints += 0.5
assert(alias == 0 && ints == 0.5)
---
% Operators
M = [[1, 2], [3, 4]]
assert(M + [10, 20] == [[11, 22], [13, 24]] && (M .* ones(2, 2, 3))[1, 0, 2] == 3)
assert(transpose([1, 2]) + [0, 10] == [[1, 11], [2, 12]] && 12 / M == [[12, 6], [4, 3]])
assert(M * [1, 1] == [3, 7] && [1, 1] * M == [4, 6] && [1, 2] * [3, 4] == [3, 8])
assert(M ^ 3 == M * M * M && M ^ 0 == eye(2) && [2, 3] ^ 2 == [4, 9])
inner : scalar = [1, 2] * transpose([3, 4])
assert(inner == 11)
assert(([1, 0] || [0, 0]) == [1, 0] && (1 && [2, 0]) == [1, 0] && ![1, 0] == [0, 1])
assert(type(M > 2, "mat") && type(int(M) > 2, "mat[int]") && clamp(M, 2, 3) == [[2, 2], [3, 3]])
x = M + zeros(3)                    % error: cannot apply `+` to arrays of sizes 2x2 and 1x3
---
x = ones(2, 3) * ones(2, 3)         % error: .* multiplies element by element
---
% Cells
c = `1, [2, 3], `4, "five"''
assert(c[2][1] == "five" && numel(c[0..1]) == 2 && c == c)
assert((c[0..1] * 2)[1] == [4, 6] && abs(-c[0..1])[0] == 1)
shared_data = c[1]
shared_data[0] = 9
c[0] += 1
assert(c[1][0] == 9 && c[0] == 2)
grid = cell(2, 2)
grid[:, 1] = "x"
assert(grid[1, 1] == "x" && grid[0, 0] == null)
images = vec[mat](2)
images[0] = zeros(2, 2, 2)          % error: expected mat, but got a cube of size 2x2x2
---
c = cell(1)
c[0] = c
print c                             % prints: `...'
d = c + 1                           % error: contains itself
---
% A list that is grown or cut shares no store with the one it came from.
list = `0'
for k = 1..99; list = horzcat(list, `k'); end
longer = horzcat(list, `"a"'); other = horzcat(list, `"b"'); rest = list[1..99]; alias = list
list[1] = -1; longer[2] = -2; rest[2] = -3
assert(longer[100] == "a" && other[100] == "b" && numel(list) == 100 && alias[1] == -1)
assert(list[1..3] == `-1, 2, 3' && longer[1..3] == `1, -2, 3' && other[1..3] == `1, 2, 3' && rest[0..2] == `1, 2, -3')
assert(horzcat(rest, `7')[99] == 7 && longer[100] == "a")

---
% Vectors that grow from one another stay apart
grown = cell(0); v = []; o = object(); o.w = int([7])
for k = 1..40
    v = [v, k]
    o.w = horzcat(o.w, k)
    grown = horzcat(grown, `v')
end
branch = [grown[29], -1]
grown[30][0] = 100
v[1] = 200
grown[32] += 1
assert(grown[29] == (1..30))
assert(branch == [1..30, -1])
assert(grown[31] == (1..32))
assert(grown[32] == (2..34))
assert(grown[33] == (1..34))
assert(grown[30] == [100, 2..31])
assert(v == [1, 200, 3..40])
assert(grown[39][1] == 200)
assert(grown[38] == (1..39))
assert(type(o.w, "vec[int]"))
assert(o.w == [7, 1..40])
assert(horzcat(v, v)[41] == 200)
assert(type([o.w, 1], "vec"))
---
% The depth of a large array is a constant of the code, until it keeps changing.
function [total, turned] = measure(x)
    total = zeros(size(x, 0), 1)
    for k = 0..size(x, 1)-1
        total += x[:, k]
    end
    turned = transpose(x - mean(x, 1))
end
for depth = [9, 21, 5, 9]
    {!interpreted for}
    for once = 0..0
        [total, turned] = measure(repmat(float(0..depth-1), [4100, 1]))
        assert(total == depth * (depth - 1) / 2)
        assert(turned[:, 4099] == transpose(0..depth-1) - (depth - 1) / 2)
    end
end
