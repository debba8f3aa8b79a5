h = zeros(4)
function [] = __kernel__ count(x : vec, h : vec, pos : int)
    h[x[pos]] = h[x[pos]] + 1       % error: data race on h[1]: the thread at pos 2 reads it, and the thread at pos 0 writes it
end
parallel_do(3, [1, 3, 1], h, count)
---
% In place, also where the values happen to be equal
x = ones(4, 5)
function [] = __kernel__ smooth(x : mat'clamped, pos : ivec2)
    left = x[pos + [1, 0]]
    x[pos] = left                   % error: x[1, 0]: the thread at pos [1, 0] writes it, and the thread at pos [0, 0] reads it
end
parallel_do(size(x), x, smooth)
---
% One array under two names, in a device function, and in slices
function [] = __device__ put(y : cube, p : ivec2, colour : vec3)
    y[p[0], 0, 0..2] = colour       % error: y[0, 0, 0]: the thread at pos [0, 1] writes it
end
parallel_do([2, 2], zeros(2, 2, 3), __kernel__ (y : cube, pos : ivec2) -> put(y, pos, [pos[1], 1, 1]))
v = 0..9
parallel_do(9, v, v, __kernel__ (a : vec, b : vec, pos : int) -> b[pos + 1] = a[pos])    % error: data race on a[1]
---
% A sum that is read while others add to it, element by element or as a whole
total = zeros(1); y = zeros(3)
parallel_do(3, __kernel__ (pos : int) -> (total[0] += 1; y[pos] = total[0]))    % error: the thread at pos 1 updates it, and the thread at pos 0 reads it
parallel_do(3, __kernel__ (pos : int) -> y[pos] = sum(y) + 1)                   % error: data race on y[0]
---
function [total : scalar] = __kernel__ add_up(x : vec, pos : int)
    total = total + x[pos]          % error: data race on the output `total`
end
parallel_do(3, [1, 2, 3], add_up)
---
function [] = __kernel__ reverse(x : vec, blkpos : int, blkdim : int)
    tile = shared_zeros(blkdim)
    tile[blkpos] = x[blkpos]        % error: no `syncthreads` comes between the two
    x[blkpos] = tile[blkdim - 1 - blkpos]
end
parallel_do(4, 1..4, reverse)
---
% The barrier is missing between the rounds of a tree sum.
function [] = __kernel__ tree(x : vec, blkpos : int, blkdim : int)
    part = shared(blkdim)
    part[blkpos] = x[blkpos]
    syncthreads
    for stride = [1, 2]
        if mod(blkpos, 2*stride) == 0
            part[blkpos] += part[blkpos + stride]   % error: in the round with stride = 1
        endif
    end
end
parallel_do(4, 1..4, tree)
---
function [] = __kernel__ shift(x : vec'circular, pos : int)
    next = x[pos + 1]               % error: in different blocks
    syncthreads
    x[pos] = next
end
parallel_do([[1, 4], [1, 4]], 1..4, shift)
print "one block is fine"           % prints: one block is fine
parallel_do([[1, 8], [1, 4]], 1..8, shift)
---
x = 0..9
{!parallel for}
for i = 1..9
    x[i] = x[i - 1] + 2             % error: data race on x[1]: the round i = 2 reads it, and the round i = 1 writes it
end
A = zeros(3, 3)
{!parallel for}
for i = 0..2
    for j = 0..2
        A[i, 0] = j                 % error: the round j = 1 writes it
    end
end
---
% A nested launch, an array in a field, and a cell array
type holder : class
    data : vec
end
h = holder(zeros(4)); c = cell(2)
inner = __kernel__ (row : int, pos : int) -> h.data[pos] = row + 1     % error: data race on h.data[0]
parallel_do(2, __kernel__ (pos : int) -> parallel_do(4, pos, inner))
{!parallel for}
for i = 0..1; c[0] = i; end         % error: data race on c[0]
