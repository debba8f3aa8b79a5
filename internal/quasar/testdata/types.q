% The names of array types
a : cvec = [1]; b : imat = [[1, 2], [3, 4]]; c : cellvec = `1'; d : cell = cell(2, 2); e : cube2x3x2 = zeros(2, 3, 2)
f : vec[int](2) = [1, 2]; g : cvec2 = [1, 2]; h : cube{:} = zeros(2, 1, 1, 1, 2); m : mat(2, 2) = b; n : vec32 = zeros(32)
assert(type(a, "cvec") && type(b, "mat[int]") && type(c, "cellvec") && type(d, "mat[??]") && type(f, "ivec2") && type(g, "cvec"))
assert(type(icube(2, 2, 2), "cube[int]") && type(ccube(2, 2, 2), "cube[cscalar]") && type(cellcube(1, 2, 2), "cube[??]"))
assert(type(h, "cube{5}") && type(m, "mat2x2") && type(vec[mat](1), "vec[mat]") && type(1i, "cscalar") && type(int, "type"))
assert(ndims(zeros(ones(16) * 2)) == 16)
x = zeros(ones(17))                 % error: at most 16
---
for T = `int8, int16, int32, int64, uint8, uint16, uint32, uint64'
    v = vec[T](2)
    v[0] = 1e30; v[1] = -1e30
    assert(v[0] == maxvalue(T) && v[1] == minvalue(T))
end
saturating : vec[uint8'sat] = vec[uint8](1)
saturating[0] = 300
assert(saturating == 255 && type(vec[int16](1)[0], "int"))
---
% Rank is an upper bound.
function y = corner(x : cube)
    y = x[0, 1, 0]
end
function y = flat(x : mat); y = size(x, 0); end
assert(corner([1, 2]) == 2 && corner([[1, 3], [0, 0]]) == 3 && flat([1, 2]) == 1)
---
% Arguments and outputs convert.
function [whole : int, wide : scalar] = convert(n : int, x : scalar, p : ivec2, v : vec3)
    assert(type(n, "int") && type(x, "scalar") && type(p[0], "int") && type(v[0], "scalar"))
    whole = 7 / 2
    wide = n
end
[whole, wide] = convert(2.0, 1, [1, 2], int([1, 2, 3]))
assert(whole == 3 && type(wide, "scalar") && cast([1.5], vec[int]) == 1 && type(cast(1, scalar), "scalar"))
convert(1, 1, [1, 2, 3], [1, 2, 3]) % error: expected ivec2
---
% A variable takes the widest of its types, and may change type altogether.
s = 0
for k = 1..300; s += 0.5; end
assert(s == 150)
s += ones(2, 2, 2)
assert(type(s, "cube") && type(1 + 0.5, "scalar") && type(0.5 + 0i, "cscalar") && type(2 * 3 - 1, "int") && type(4 / 2, "scalar"))
s = "text"
n = 3
assert(type(2^n, "scalar") && type(n^2, "int") && type(2^31, "scalar") && type(floor(1.5), "scalar") && type(round(1.5), "scalar"))
assert(max([0/0, 1]) == 1 && isnan(min(0/0, 0/0)) && mod(-7.5, 2) == -1.5 && round(0.5) == 1)
---
type count : int
p : ^count = nullptr                % error: only a class can be pointed to
---
% Instances are references, also in kernels; a dynamic class is null when empty.
type ray : class
    origin : vec2
    length : scalar
end
type tally : mutable class
    n : int
end
type tree : dynamic class
    child : tree
end
function y = __device__ tip(self : ray)
    y = self.origin[0] + self.length
end
function [] = bump(self : tally); self.n += 1; end
y = zeros(300)
parallel_do(300, ray([1, 2], 3), y, __kernel__ (r : ray, y : vec, pos : int) -> y[pos] = r.tip() + ray(length:=pos).length)
t = tally(); alias = t
t.bump()
assert(y == 4 + (0..299) && alias.n == 1 && tree().child == null && new(tally).n == 0)
---
% A literal of arrays of one type is accepted where that type is declared, and anything can be an element.
function y = total(images : vec[mat]); y = sum(images[0]) + sum(images[1]); end
steps = vec[[scalar -> scalar]](1)
steps[0] = x -> 2*x
assert(total(`ones(2, 2), ones(3, 3)') == 13 && steps[0](2) == 4)
---
% Sharing and copying
A = zeros(2, 2); o = object(); o.A = A; c = `A'; peek = () -> A[0, 0]
function [] = poke(x); x[0, 0] = 7; x = zeros(1); end
separate = copy(A); reshaped = reshape(A, [4]); summed = A + 0
poke(A)
assert(o.A[0, 0] == 7 && c[0][0, 0] == 7 && peek() == 7 && separate == 0 && all(reshaped == 0) && summed == 0)
A[:, :] = ones(2, 2)
A = zeros(2, 2)
assert(o.A == 1)
n = 1; m = n; m += 1
assert(n == 1)
---
% What compiled code makes is still one thing afterwards.
type tally : mutable class
    n : int
end
for k = 0..299
    made = tally(k); same = made
end
for k = 0..299
    items = `k, 2'; again = items
end
made.n = -1; items[0] = -1
assert(same.n == -1 && again[0] == -1)
---
% Sizes, and products of each form
C = zeros(2, 3, 4)
assert(size(C, 3) == 1 && size(C, 0..1) == [2, 3])
assert(size(zeros(2, 3), 0..2) == [2, 3, 1] && numel(C) == 24 && type(size(C), "vec[int]"))
assert(size(zeros(2.0, 3.0)) == [2, 3] && size(transpose(1..3)) == [3, 1] && size(rand(3)) == [1, 3] && size(randn(3)) == [1, 3])
assert(size(C[:, :, 1]) == [2, 3])
assert(size(C[:, :, [2, 1, 0]]) == [2, 3, 3] && all(cube[uint8](1, 2, 2) == 0))
assert(transpose([1, 2]) * [3, 4] == [[3, 4], [6, 8]] && dotprod([1, 2], [3, 4]) == 11 && [[2, 4]] / 2 == [1, 2])
assert(sum(ones(2, 2, 2)) == 8 && prod([[1, 2], [3, 4]]) == 24 && mean([[1, 3]]) == 2 && min(eye(2)) == 0 && max(eye(2)) == 1)
if [1, 0]; error("an array with a zero is false"); endif
v = zeros(2)
v[2] = 1                            % error: is outside
---
% Assertions
assert([1, 2] > 0, "all")
x = zeros(2, 2, 2)
assert(type(x, "cube"))
unassert(x != 0)
assert([1, 0])                      % error: assertion failed
---
tic()
first = toc("")
assert(first >= 0 && toc("") >= first)
print [2, 2], " ", "bare"           % prints: [ 2, 2] bare
