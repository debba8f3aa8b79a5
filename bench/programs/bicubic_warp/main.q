% Turns a 1000x1000 colour image by a small angle, with bicubic interpolation.

import "../harness.q"

function w = __device__ cubic(distance : scalar)
    t = abs(distance)
    w = t < 1 ? (1.5*t - 2.5)*t*t + 1 : ((-0.5*t + 2.5)*t - 4)*t + 2
end

function [] = __kernel__ sample(y : cube, x : cube'clamped, c : scalar, s : scalar, pos : ivec2)
    u = pos[0]*c - pos[1]*s + 50
    v = pos[0]*s + pos[1]*c - 50
    i = int(floor(u))
    j = int(floor(v))
    total = [0.0, 0.0, 0.0]
    for m = -1..2
        for n = -1..2
            total += cubic(u - (i+m)) * cubic(v - (j+n)) * x[i+m, j+n, 0..2]
        end
    end
    y[pos[0], pos[1], 0..2] = total
end

function y = warp(x, c, s)
    y = zeros(size(x))
    parallel_do(size(x, 0..1), y, x, c, s, sample)
end

img = noise([1000,1000,3], 1)
benchmark(() -> warp(img, 0.9921875, 0.125))
