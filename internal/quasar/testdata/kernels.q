% How the grid is fitted to pos
v = zeros(4)
parallel_do(size(v), __kernel__ (pos) -> v[pos] += 1)
parallel_do([4, 1], __kernel__ (pos : int) -> v[pos] += 1)
parallel_do(4, __kernel__ (pos : ivec2) -> v[pos[0] + pos[1]] += 1)
parallel_do([[1, 4], [1, 3]], __kernel__ (pos : int) -> v[pos] += 1)    % a block that nothing uses need not fit
parallel_do([0, 4], __kernel__ (pos : ivec2) -> v[0] += 1)
assert(v == 4)
A = zeros(2, 3)
parallel_do([2, 3, 5], __kernel__ (pos : ivec2) -> A[pos] += 1)
parallel_do([2, 3], __kernel__ (pos : vec3) -> A[pos[0], pos[1]] += pos[1] / 2 + pos[2])
assert(A == [[1, 1.5, 2], [1, 1.5, 2]])
---
order = zeros(2, 2)
clock = zeros(1)
serial_do([2, 2], __kernel__ (pos : ivec2) -> order[pos] = (clock[0] += 1))
assert(order == [[1, 2], [3, 4]])
---
% Short vectors are values, and a literal of ints is an ivec.
function y : vec2 = __device__ spoil(p : vec2)
    p[0] = -1
    y[1] = p[1]
end
function [] = __kernel__ k(out : vec, given : vec2, pos : int)
    a = [1.0, 2.0]
    b = a
    b[0] = 5
    b += 1
    c = spoil(a)
    whole = [1, 2]
    whole[0] = 2.5
    z = zeros(2)
    w = z
    w[0] = 1
    given[0] = 0
    out[0..5] = [a[0], b[0], c[0], c[1], whole[0], z[0]]
end
out = zeros(6)
given = [7, 8]
parallel_do(1, out, given, k)
assert(out == [1, 6, 0, 2, 2, 0])
assert(given == [7, 8])
result = spoil(given)
alias = result
alias[0] = 3
assert(result == [3, 8] && given == [7, 8])
---
% An int is widened for the whole function.
function y = __device__ grow()
    s = 2147483647
    s += 1
    y = s
    s = 0.5
end
function y : scalar = __device__ unassigned()
end
assert(grow() > 0 && unassigned() == 0)
---
function [total : scalar, most : int] = __kernel__ survey(x : mat, pos : ivec2)
    total += x[pos]
    most ^^= int(x[pos])
end
[total, most] = parallel_do([2, 2], [[1, 2], [7, 4]], survey)
assert(total == 14 && most == 7)
---
% A tree sum in one block, with the barrier inside a loop
function [] = __kernel__ tree_sum(x : vec, result : vec, blkpos : int, blkdim : int)
    partial = shared(blkdim)
    partial[blkpos] = x[blkpos]
    stride = 1
    while stride < blkdim
        syncthreads
        if mod(blkpos, 2*stride) == 0
            partial[blkpos] += partial[blkpos + stride]
        endif
        stride *= 2
    end
    if blkpos == 0
        result[0] = partial[0]
    endif
end
result = zeros(1)
parallel_do(max_block_size(tree_sum, [1, 100]), 1..100, result, tree_sum)
assert(result[0] == 5050)
---
function [] = __device__ meet()
    syncthreads
end
function [] = __kernel__ count(y : vec, pos : int, blkidx : int, blkcnt : int)
    members = shared_zeros(1)
    meet()
    members[0] += 1
    meet()
    y[pos] = 100*blkcnt + 10*blkidx + members[0]
end
y = zeros(6)
parallel_do([[1, 6], [1, 3]], y, count)
assert(y == [203, 203, 203, 213, 213, 213])
parallel_do([[1, 6], [1, 4]], y, count)     % error: not made of whole blocks of 4
---
A = zeros(2, 3)
function [] = __kernel__ cell_of(A : mat, row : int, pos : int)
    A[row, pos] = row + pos
end
parallel_do(2, __kernel__ (pos : int) -> parallel_do(3, A, pos, cell_of))
assert(A == [[0, 1, 2], [1, 2, 3]])
---
function [] = __kernel__ picky(pos : int)
    syncthreads
    assert(pos != 2)                % error: assertion failed
    syncthreads
end
try
    parallel_do(4, picky)
catch
    print "caught"                  % prints: caught
end
parallel_do(4, picky)
---
k = __kernel__ (x : vec, pos : int) -> x[pos] = 0
k(zeros(2), 0)                      % error: start it with parallel_do
---
parallel_do(4, pos -> 0)            % error: must be a __kernel__ function
---
parallel_do(4, __kernel__ (x : vec, pos : int) -> 0)   % error: takes 1 argument, but got 0
---
x = shared(4)                       % error: only inside a kernel
---
% A library function that gives a scalar widens the variable, and one that gives an int does not.
function [big, wrapped] = __device__ powers(n)
    big = 1; wrapped = 1
    for i = 1..n; big *= 2; wrapped *= 2; end
    big *= sqrt(4); wrapped = abs(wrapped)
end
[big, wrapped] = powers(40)
assert(big == 2^41 && wrapped == 0)
---
% An argument without a type, a capture or a device function widens a variable if it gives scalars.
gain = 0.5
function [through_argument, through_element, through_capture, through_function, never] = __device__ grow(x, v, f)
    a = 1; b = 1; c = 1; d = 1; e = 1
    for i = 1..40; a *= 2; b *= 2; c *= 2; d *= 2; e *= 2; end
    between = abs(v[0]) + 1
    a *= x; b += between; c *= gain; d += f(1); e += int(x) + (x > 0)
    through_argument = a; through_element = b; through_capture = c; through_function = d; never = e
end
[a, b, c, d, e] = grow(1.0, [0], __device__ n -> n / 2)
assert(a == 2^40 && b == 2^40 && c == 2^39 && d == 2^40 && e == 2)
[a, b, c, d, e] = grow(1, int([0]), __device__ n -> n)
assert(a == 0 && b == 1 && c == 2^39 && d == 1 && type(a, "int"))
function [] = __kernel__ add(x, y, pos)
    s = 2147483647
    s += 1
    s += x[pos]
    y[pos] = s
end
y = zeros(300)
parallel_do(300, zeros(300), y, add)
assert(y > 0)
parallel_do(300, vec[int](300), y, add)
assert(y < 0)
