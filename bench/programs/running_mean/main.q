% The mean of 41 rows around each pixel of a 3000x3000 image, by a running sum down each column.

import "../harness.q"

function [] = __kernel__ slide(y : mat, x : mat'clamped, radius : int, pos : int)
    total = 0.0
    for i = -radius..radius
        total += x[i,pos]
    end
    for i = 0..size(x,0)-1
        y[i,pos] = total / (2*radius + 1)
        total += x[i+radius+1,pos] - x[i-radius,pos]
    end
end

function y = running_mean(x, radius)
    y = zeros(size(x))
    parallel_do(size(x,1), y, x, radius, slide)
end

img = noise([3000,3000], 1)
benchmark(() -> running_mean(img, 20))
