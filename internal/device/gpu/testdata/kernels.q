% Boundary modes, in the interior and at the edges of an image with channels.
function [] = __kernel__ edges(y : cube, a : cube'mirror, b : cube'circular, c : cube'clamped, d : cube'safe, pos : ivec3)
    y[pos] = a[pos + [-2,1,0]] + 2*b[pos + [1,-3,0]] + 3*c[pos + [2,2,0]] + 4*d[pos + [-1,1,0]]
end
x = reshape(mod(0..70*45*3-1, 17), [70,45,3])
y = zeros(size(x))
parallel_do(size(x), y, x, x, x, x, edges)
at = (i, j) -> x[mirror_ext(i-2, 70), mirror_ext(j+1, 45), 1] + 2*x[mod(i+71, 70), mod(j+42, 45), 1] + 3*x[min(i+2, 69), min(j+2, 44), 1]
print y[0,0,1] == at(0, 0), y[69,44,1] == at(69, 44), y[30,20,1] == at(30, 20) + 4*x[29,21,1]    % prints: 111
---
% A histogram in shared memory, and one that is too large for that.
function h = count(n, bins)
    h = zeros(bins)
    parallel_do(n, __kernel__ (pos : int) -> h[mod(pos*7, bins)] += 1)
end
small = count(60000, 10)
large = count(60000, 20000)
print min(small), " ", max(small), " ", min(large), " ", max(large)    % prints: 6000 6000 3 3
---
% Threads that meet in shared memory.
function [] = __kernel__ totals(y : vec, x : vec, pos : int, blkpos : int, blkdim : int, blkidx : int)
    part = shared(blkdim)
    part[blkpos] = x[pos]
    syncthreads
    step = int(blkdim / 2)
    while step > 0
        if blkpos < step
            part[blkpos] += part[blkpos + step]
        endif
        syncthreads
        step = int(step / 2)
    end
    if blkpos == 0
        y[blkidx] = part[0]
    endif
end
y = zeros(5)
parallel_do([[1, 5*128], [1, 128]], y, 1.0 * (0..5*128-1), totals)
print y[0], " ", y[4]    % prints: 8128 73664
---
% precision: double
% A block for each row, whose temporary is in shared memory or, if it is long, in scratch.
function p = normalised(x)
    p = zeros(size(x))
    for i = 0..size(x, 0)-1
        e = exp(x[i,:] - max(x[i,:]))
        p[i,:] = e / sum(e)
    end
end
for n = [100, 7000]
    print round(1e9 * sum(normalised(reshape(mod(0..20*n-1, 13), [20, n]))))
end
% prints: 20000000000
% prints: 20000000000
---
% The lowest failing iteration is the one that is reported, before anything more is printed.
function [] = __kernel__ gather(y : mat, x : vec'checked, pos : ivec2)
    y[pos] = x[pos[0] * pos[1]]    % error: 1000
end
y = zeros(90, 101)
print "before"    % prints: before
parallel_do(size(y), y, zeros(1000), gather)
print "after"
---
% Single elements of a large array go back and forth between launches.
x = zeros(100000)
total = 0.0
for k = 1..5
    x[k] = 10*k
    parallel_do(numel(x), __kernel__ (pos : int) -> x[pos] += 1)
    total += x[k - 1]
end
print total, " ", x[0..6]    % prints: 109 [ 5, 15, 24, 33, 42, 51, 5]
---
% A kernel that recurs runs on the CPU, between two that do not.
function y = __device__ fib(n : int)
    y = n < 2 ? n : fib(n - 1) + fib(n - 2)
end
x = mod(0..999, 10)
parallel_do(numel(x), __kernel__ (pos : int) -> x[pos] = fib(int(x[pos])))
print sum(x)    % prints: 8800
---
% The product in shared-memory tiles.
a = reshape(mod(0..130*21-1, 7), [130, 21])
b = reshape(mod(0..21*140-1, 5), [21, 140])
c = a * b
print c[129, 139] == sum(a[129,:] .* transpose(b[:,139])), " ", sum(c) == sum(sum(a, 0) .* transpose(sum(b, 1)))    % prints: 1 1
---
% A transform in stages.
x = cos(2 * pi * 7 * (0..479) / 480)
spectrum = abs(fft1(x))
print round(spectrum[7]), " ", round(sum(spectrum))    % prints: 240 480
---
% Zeros that host code might have changed, but did not, are zeros for a kernel too.
function total = marked(x, at : int)
    y = zeros(numel(x))
    if x[at] > 1
        y[at] = 1
    end
    total = sum(y .* x)
end
x = mod(0..4999, 3)
print marked(x, 2)    % prints: 2
print marked(x, 1)    % prints: 0
