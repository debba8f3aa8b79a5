% Keeps the pixels of a 2000x2000 gradient that are a maximum along its direction, as Canny's detector does.

import "../harness.q"

function [] = __kernel__ suppress(y : mat, strength : mat, gx : mat, gy : mat, pos : ivec2)
    direction = atan2(gy[pos], gx[pos])
    step = [int(round(sin(direction))), int(round(cos(direction)))]
    if strength[pos] >= strength[pos + step] && strength[pos] >= strength[pos - step]
        y[pos] = strength[pos]
    endif
end

function y = thin_edges(gx, gy)
    strength = sqrt(gx .^ 2 + gy .^ 2)
    y = zeros(size(strength))
    parallel_do(size(y), y, strength, gx, gy, suppress)
end

gx = noise([2000,2000], 1) - 0.5
gy = noise([2000,2000], 2) - 0.5
benchmark(() -> thin_edges(gx, gy))
