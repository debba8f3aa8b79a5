% Grey-level erosion of a 600x800 image by a disc whose radius comes from the command line.

import "../harness.q"

function [] = __kernel__ darkest(y : mat, x : mat'clamped, r : int, pos : ivec2)
    lowest = x[pos]
    for dy = -r..r
        for dx = -r..r
            if dy*dy + dx*dx <= r*r
                lowest = min(lowest, x[pos[0]+dy, pos[1]+dx])
            endif
        end
    end
    y[pos] = lowest
end

function y = erode(x, r)
    y = zeros(size(x))
    parallel_do(size(x), y, x, r, darkest)
end

function [] = main(radius = 4)
    img = noise([600,800], 1)
    benchmark(() -> erode(img, radius))
end
