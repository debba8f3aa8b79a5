% Bilinear rotation of a 1200x1600 image about its centre; samples outside it are zero.

import "../harness.q"

function value = __device__ bilinear(x : mat, p : vec2)
    corner = floor(p)
    f = p - corner
    i = int(corner[0])
    j = int(corner[1])
    value = lerp(lerp(x[i,j], x[i,j+1], f[1]), lerp(x[i+1,j], x[i+1,j+1], f[1]), f[0])
end

function y = rotate(x : mat, c : scalar, s : scalar)
    y = zeros(size(x))
    centre = size(x) / 2
    function [] = __kernel__ turn(pos : ivec2)
        d = pos - centre
        y[pos] = bilinear(x, centre + [c*d[0] - s*d[1], s*d[0] + c*d[1]])
    end
    parallel_do(size(y), turn)
end

img = noise([1200,1600], 1)
benchmark(() -> rotate(img, cos(0.4), sin(0.4)))
