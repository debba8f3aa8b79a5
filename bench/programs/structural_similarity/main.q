% The map of structural similarity between two 1000x1200 images, over 7x7 windows.

import "../harness.q"

function [] = __kernel__ compare(map : mat, x : mat, y : mat, pos : ivec2)
    [sx, sy, sxx, syy, sxy] = [0.0, 0.0, 0.0, 0.0, 0.0]
    for m = 0..6
        for n = 0..6
            a = x[pos + [m,n]]
            b = y[pos + [m,n]]
            sx += a
            sy += b
            sxx += a*a
            syy += b*b
            sxy += a*b
        end
    end
    mx = sx / 49
    my = sy / 49
    map[pos] = (2*mx*my + 0.01) * (2*(sxy/49 - mx*my) + 0.03) / ((mx*mx + my*my + 0.01) * ((sxx + syy)/49 - mx*mx - my*my + 0.03))
end

function map = similarity(x, y)
    map = zeros(size(x) - 6)
    parallel_do(size(map), map, x, y, compare)
end

x = noise([1000,1200], 1)
y = x + noise([1000,1200], 2)
benchmark(() -> similarity(x, y))
