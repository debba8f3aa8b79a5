% None of these may give a finding.
x = rand(40, 30); y = uninit(size(x)); h = zeros(4); seen = zeros(1)
function [total : scalar] = __kernel__ k(x : mat'mirror, y : mat'unchecked, pos : ivec2)
    y[pos] = x[pos + [1, -1]]
    y[pos] += x[pos]
    y[pos] = y[pos] / 2
    h[int(4 * x[pos])] += 1
    h[0] ^^= 1
    seen[0] = 1
    window = zeros(40)
    window[3] = y[pos]
    total += window[3]
end
assert(parallel_do(size(x), x, y, k) > 0 && numel(y) == 1200 && max(y) < 1)
rows = zeros(40, 30)
parallel_do([40, 30, 3], __kernel__ (pos : ivec3) -> rows[pos[0], pos[1]] += pos[2])
serial_do(29, __kernel__ (pos : int) -> rows[0, pos + 1] = rows[0, pos] + 1)
z = imfilter(y, ones(3, 3) / 9, [1, 1], "mirror") * transpose(cumsum(y))
---
function [] = __kernel__ tree_sum(x : vec, sums : vec, pos : int, blkpos : int, blkdim : int, blkidx : int)
    part = shared(blkdim)
    part[blkpos] = x[pos]
    stride = 1
    while stride < blkdim
        syncthreads
        if mod(blkpos, 2*stride) == 0
            part[blkpos] = part[blkpos] + part[blkpos + stride]
        endif
        stride *= 2
    end
    syncthreads
    x[pos] = part[0]
    if blkpos == 0; sums[blkidx] = part[0]; endif
end
sums = uninit(4)
parallel_do([[1, 32], [1, 8]], ones(32), sums, tree_sum)
assert(sums == 8)
---
A = uninit(6, 5); sums = zeros(6); all = zeros(5); total = 0
{!parallel for}
for i = 0..5
    for j = 0..4
        A[i, j] = i + j
        sums[i] += A[i, j]
        total += 1
    end
end
{!parallel for}
for i = 0..5
    own = zeros(5)
    own[:] = A[i, :]
    all += own
end
for i = 1..5; sums[i] = sums[i - 1]; end
padded = uninit(4, 4)
padded[1..2, 1..2] = 1
assert(size(padded, 0) == 4 && padded[1..2, 1..2] == 1 && total == 30)
for round = 1..3000
    fresh = uninit(8)
    fresh = zeros(8)
    assert(fresh[3] == 0)
end
