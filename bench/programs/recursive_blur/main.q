% Exponential smoothing of a 1500x2000 image: a recurrence both ways along rows, then along columns.

import "../harness.q"

function [] = __kernel__ along_rows(y : mat, a : scalar, pos : int)
    for j = 1..size(y, 1)-1
        y[pos,j] = (1 - a) * y[pos,j] + a * y[pos,j-1]
    end
    for j = size(y, 1)-2..-1..0
        y[pos,j] = (1 - a) * y[pos,j] + a * y[pos,j+1]
    end
end

function [] = __kernel__ along_columns(y : mat, a : scalar, pos : int)
    for i = 1..size(y, 0)-1
        y[i,pos] = (1 - a) * y[i,pos] + a * y[i-1,pos]
    end
    for i = size(y, 0)-2..-1..0
        y[i,pos] = (1 - a) * y[i,pos] + a * y[i+1,pos]
    end
end

function y = recursive_blur(x, a)
    y = copy(x)
    parallel_do(size(y, 0), y, a, along_rows)
    parallel_do(size(y, 1), y, a, along_columns)
end

img = noise([1500,2000], 1) - 0.5
benchmark(() -> recursive_blur(img, 0.7))
