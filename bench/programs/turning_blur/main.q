% A separable blur of a 1536x2048 image by one kernel, which filters the rows and writes them as columns.

import "../harness.q"

function [] = __kernel__ blur_and_turn(y : mat, x : mat'clamped, pos : ivec2)
    y[pos[1], pos[0]] = 0.25 * x[pos - [0,1]] + 0.5 * x[pos] + 0.25 * x[pos + [0,1]]
end

function y = pass(x)
    y = zeros(size(x,1), size(x,0))
    parallel_do(size(x), y, x, blur_and_turn)
end

img = noise([1536,2048], 1)
benchmark(() -> pass(pass(img)))
