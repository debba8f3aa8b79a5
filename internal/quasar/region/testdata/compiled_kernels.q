% Short vectors are values
function [] = __kernel__ median3(y : vec, x : vec'mirror, pos : int)
    v = zeros(3)
    for k = 0..2; v[k] = x[pos + k - 1]; end
    given = v
    for i = 1..2
        j = i
        while j > 0 && v[j] < v[j - 1]
            [v[j], v[j - 1]] = [v[j - 1], v[j]]
            j -= 1
        end
    end
    y[pos] = v[1] + 100 * given[1]
end
y = zeros(5)
parallel_do(size(y), y, [1, 9, 2, 8, 3], median3)
print y % prints: [ 109, 902, 208, 803, 303]
---
function [] = __kernel__ work(y : mat, pos : int)
    total = 0
    R = [[0, -1], [1, 0]]
    R[0, 0] = pos
    for k = 0..1; total += R * [k, 1]; end
    scratch = ones(pos + 40)
    scratch[0..pos] = 0
    y[pos, :] = [total, sum(scratch), abs(complex(3, 4) * 1j)]
end
y = zeros(2, 4)
for once = 0..0; parallel_do(2, y, work); end
print y[0, :], y[1, :] % prints: [ -2, 1, 39, 5][ -1, 1, 39, 5]
---
% Atomics of every kind
function [] = __kernel__ tally(n : vec[int], x : vec, z : cvec, b : vec[uint8], pos : int)
    n[0] += 1; n[1] ^^= pos; n[2] __= -pos; n[3] ~= pos; n[4] |= pos
    x[0..1] += [1, 2]
    z[0] -= 1j
    b[0] += 1
end
n = vec[int](5); x = zeros(2); z = czeros(1); b = vec[uint8](1)
parallel_do(1001, n, x, z, b, tally)
print n, x, z, b % prints: [ 1001, 1000, -1000, 1000, 1023][ 1001, 2002][ 0-1001i][ 255]
---
% Outputs
function [total, peak : int, both : vec2] = __kernel__ survey(x, pos)
    total += x[pos]
    peak ^^= pos
    both += [1, 2]
end
function total = __kernel__ by_blocks(x, pos : int, blkpos)
    total += x[pos] * (blkpos == 0)
end
[a, b, c] = parallel_do(100, 0.5 * ones(100), survey)
print a, " ", b, " ", c % prints: 50 99 [ 100, 200]
for n = 100..100
    print parallel_do([[n, 1], [10, 1]], 0.5 * ones(n), by_blocks) % prints: 5
end
---
% Shared memory and barriers, in a loop too
function [] = __kernel__ reduce(x : vec, y : vec, pos : int, blkpos : int, blkdim : int, blkidx : int)
    partial = shared(blkdim)
    partial[blkpos] = x[pos]
    stride = 1
    while stride < blkdim
        syncthreads
        if mod(blkpos, 2 * stride) == 0; partial[blkpos] += partial[blkpos + stride]; endif
        stride *= 2
    end
    if blkpos == 0; y[blkidx] = partial[0]; endif
end
y = zeros(2)
parallel_do(2048, 1..2048, y, reduce)
print y % prints: [ 524800, 1573376]
for n = 6..7
    parallel_do(n, 1..n, y, reduce)
end
print y[0] % prints: 28
---
% A barrier counts where threads read each other's elements
function [] = __kernel__ rotate(x : vec'circular, pos : int)
    next = x[pos + 1]
    syncthreads
    x[pos] = next
end
x = 0..49
parallel_do(size(x), x, rotate)
print x[0], " ", x[49] % prints: 1 0
---
% Nested launches, recursion and passed functions
function y = __device__ gcd(a : int, b : int)
    y = b == 0 ? a : gcd(b, mod(a, b))
end
function [] = __kernel__ rows(y : mat, f, pos : int)
    i = pos
    parallel_do(size(y, 1), __kernel__ (pos : int) -> y[i, pos] = f(gcd(i + 12, pos + 8)))
end
y = zeros(2, 3); gain = 10
parallel_do(2, y, __device__ (x) -> gain * x, rows)
print y[0, :], y[1, :] % prints: [ 40, 30, 20][ 10, 10, 10]
---
function [] = __kernel__ strict(x : vec'checked, pos : int)
    x[pos] = 1 % error: index 40 is outside an array of size 1x40
end
parallel_do(50, zeros(40), strict)
---
function [] = __kernel__ picky(pos : ivec2)
    if pos == [1, 2]; error("not ", pos); endif % error: not [ 1, 2]
end
parallel_do([3, 3], picky)
---
% Instances, arrays of them and nested arrays
type Point : class
    x : scalar
    at : vec2
end
type Particle : mutable class
    place : Point
    hits : int
end
function [] = __kernel__ move(all : vec[Particle], layers : vec[mat], by : Point, pos : int)
    p = all[pos]
    p.place = Point(x:=p.place.x + by.x + pos, at:=2 * by.at)
    p.hits += 1
    layers[pos][0, pos] = size(layers[pos], 1)
    own = copy(Particle(hits:=pos))
    own.hits += 5
    if pos == 1; all[pos] = own; endif
end
all = vec[Particle](2); first = all[0]
layers = `zeros(2, 2), zeros(5, 7)'
parallel_do(2, all, layers, Point(3, [1, 2]), move)
print first.place.x, first.place.at, first.hits, " ", all[1].hits, " ", layers[0][0, 0], layers[1][0, 1] % prints: 3[ 2, 4]1 6 27
---
type Node : class
    value : scalar
    next : ^Node
end
function [] = __kernel__ walk(y : vec, head : ^Node, pos : int)
    node = head
    while node != nullptr
        y[pos] += node.value * pos
        node = node.next
    end
end
head = Node(1, Node(2, Node(4, nullptr)))
y = zeros(3)
parallel_do(3, y, head, walk)
print y % prints: [ 0, 7, 14]
---
% Functions that are picked as the kernel runs
function [] = __kernel__ pick(y : vec, fs, pos : int)
    f = pos == 0 ? (__device__ (x) -> x + pos) : (__device__ (x) -> x * pos)
    y[pos] = f(10) + fs[pos](1)
end
y = zeros(3); up = 100
parallel_do(3, y, `__device__ (x) -> up, __device__ (x) -> 2 * up, __device__ (x) -> -x', pick)
print y % prints: [ 110, 210, 19]
---
% serial_do keeps its order, and so does a kernel that prints
x = ones(5)
serial_do(4, __kernel__ (pos : int) -> x[pos + 1] += x[pos])
parallel_do(2, __kernel__ (pos : int) -> print(x[pos + 3]))
% prints: 4
% prints: 5
---
% precision: double
x = zeros(2)
parallel_do(2, __kernel__ (pos) -> x[pos] = 1 / (pos + 2))
print x % prints: [ 0.5, 0.333333333333333]
---
% Slices whose length each thread finds for itself
function [] = __kernel__ steps(y : mat, pos : int, blkpos : int)
    tile = shared(4, size(y, 1))
    v = zeros(4)
    v[0..pos] = 1
    tile[blkpos, :] = v
    syncthreads
    y[pos, :] = tile[3 - blkpos, :] * sum(v[0..pos])
end
y = zeros(4, 4)
parallel_do(4, y, steps)
print y[1, :] % prints: [ 2, 2, 2, 0]
