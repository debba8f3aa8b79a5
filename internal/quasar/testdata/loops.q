% However a loop is run, its results are those of running it in order.
n = 40
x = reshape(0..n*n-1, [n, n])
y = zeros(n, n); rows = zeros(n); total = 0
for i = 0..n-1
    for j = 0..n-1
        doubled = 2 * x[i, j]
        y[i, j] = doubled
        rows[i] += 1
        total += 1
    end
end
assert(y == 2 * x && rows == n && total == n * n && i == n - 1 && j == n - 1 && doubled == 2 * (n*n - 1))
running = ones(2000)
for k = 1..1999; running[k] += running[k - 1]; end
assert(running == 1..2000)
changing = 0
for k = 0..299; changing = k == 298 ? "text" : k; end
assert(changing == 299)
for k = 0..2000
    running[k] = 0                  % error: index 2000 is outside
end
---
function y = filled(how)
    y = zeros(300)
    match how with
    | 0 ->
        {!parallel for}
        for k = 0..299; y[k] = k; end
    | 1 ->
        {!serial for}
        for k = 0..299; y[k] = k; end
    | 2 ->
        {!interpreted for}
        for k = 0..299; y[k] = k; end
    | 3 ->
        #pragma force_parallel
        for k = 0..299; y[k] = k; end
    | 4 ->
        #pragma loop_parallelizer (off)
        for k = 0..299; y[k] = k; end
        #pragma loop_parallelizer (on)
    end
end
for how = 0..4; assert(filled(how) == 0..299); end
assert(filled(5) == 0)
---
% The range is evaluated once, break leaves one loop, and return keeps the outputs as they stand.
function count = rounds(limit)
    count = 0
    for i = 1..limit
        limit = 0
        for j = 1..9
            if j == 3; break; endif
            count += 1
        end
        if i == 4; return; endif
    end
    count = -1
end
once = 0
repeat once += 1 until true
assert(rounds(9) == 8 && once == 1)
---
% Atomic forms, on vectors and complex numbers too; return ends one thread.
counts = vec[int](8); colour = zeros(1, 1, 3); z = czeros(1); scaled = ones(3)
counts[2] = 9999; counts[4] = -1
function [] = __kernel__ all_forms(pos : int, warpsize : int)
    if pos >= 500; return; endif
    counts[0] += warpsize; counts[1] -= 2; counts[2] __= pos + 5; counts[3] ^^= pos
    counts[4] &= 6; counts[5] |= shl(1, mod(pos, 4)); counts[6] ~= (pos < 3)
    colour[0, 0, 0..2] += [1, 2, 3]
    z[0] += 1 + 2i
    if pos < 3; scaled[0] *= 2; scaled[1] /= 2; scaled[2] ^= 2; endif
end
parallel_do(600, all_forms)
assert(counts == [500, -1000, 5, 499, 6, 15, 1, 0])
assert(colour[0, 0, :] == [500, 1000, 1500] && z[0] == 500 + 1000i && scaled == [8, 0.125, 1])
---
% Four dimensions; special names are ordinary in a device function; larger allocations, slices and products in a kernel
function y = __device__ offset(pos : ivec4, blkpos); y = sum(pos) + blkpos; end
H = zeros(2, 2, 2, 2)
parallel_do(size(H), offset, __kernel__ (f : [__device__ (ivec4, int) -> int], pos : ivec4) -> H[pos] = f(pos, 10))
assert(H[1, 0, 1, 1] == 13 && sum(H) == 192)
A = reshape(0..99, [10, 10]); y = zeros(10)
function [] = __kernel__ heavy(A : mat, y : vec, pos : int)
    scratch = zeros(pos + 40)
    scratch[0..9] = A[pos, :]
    y[pos] = (scratch[0..9] * eye(10))[1] + numel(scratch)
end
parallel_do(10, A, y, heavy)
assert(y == 11 * (0..9) + 41)
---
% A grid of up to 1024 points is one block, and a larger one is divided evenly.
seen = zeros(2)
function [] = __kernel__ blocks(blkdim : ivec2, blkcnt : ivec2)
    seen[0] ^^= prod(blkcnt); seen[1] ^^= prod(blkdim .* blkcnt)
end
parallel_do([32, 32], blocks)
assert(seen == [1, 1024])
parallel_do([35, 45], blocks)
assert(seen[0] > 1 && seen[1] == 35 * 45)
parallel_do(300, __kernel__ (pos : int) -> pos == 7 ? error("thread ", pos) : 0)    % error: thread 7
