% A 3x3 median filter of a 1500x2000 image, from small device functions.

import "../harness.q"

min3 = __device__ (a, b, c) -> min(a, min(b, c))
max3 = __device__ (a, b, c) -> max(a, max(b, c))
median3 = __device__ (a, b, c) -> max(min(a, b), min(max(a, b), c))

function [low, middle, high] = __device__ sorted_column(x : mat'clamped, pos : ivec2)
    a = x[pos - [1,0]]
    b = x[pos]
    c = x[pos + [1,0]]
    low = min3(a, b, c)
    middle = median3(a, b, c)
    high = max3(a, b, c)
end

function [] = __kernel__ median9(y : mat, x : mat, pos : ivec2)
    [l0, m0, h0] = sorted_column(x, pos - [0,1])
    [l1, m1, h1] = sorted_column(x, pos)
    [l2, m2, h2] = sorted_column(x, pos + [0,1])
    y[pos] = median3(max3(l0, l1, l2), median3(m0, m1, m2), min3(h0, h1, h2))
end

img = noise([1500,2000], 1)
filtered = zeros(size(img))
benchmark(() -> (parallel_do(size(img), filtered, img, median9); filtered))
