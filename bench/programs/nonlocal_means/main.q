% Non-local means of a 276x276 image: four launches and two fresh images for each of 60 offsets.

import "../harness.q"

function [] = __kernel__ compare(d : mat, x : mat'mirror, offset : ivec2, pos : ivec2)
    d[pos] = (x[pos] - x[pos + offset])^2
end

function [] = __kernel__ sum_rows(rows : mat, d : mat'clamped, r : int, pos : ivec2)
    for k = -r..r
        rows[pos] += d[pos + [0,k]]
    end
end

function [] = __kernel__ weigh(w : mat, rows : mat'clamped, r : int, h : scalar, pos : ivec2)
    total = 0.0
    for k = -r..r
        total += rows[pos + [k,0]]
    end
    w[pos] = exp(-total / h)
end

function [] = __kernel__ gather(sums : mat, weights : mat, w : mat, x : mat'mirror, offset : ivec2, pos : ivec2)
    sums[pos] += w[pos] * x[pos + offset] + w[pos - offset] * x[pos - offset]
    weights[pos] += w[pos] + w[pos - offset]
end

function y = nonlocal_means(x, search, r, h)
    sums = copy(x)
    weights = ones(size(x))
    for dy = 0..search
        for dx = -search..search
            if dy > 0 || dx > 0
                d = zeros(size(x))
                rows = zeros(size(x))
                parallel_do(size(x), d, x, [dy,dx], compare)
                parallel_do(size(x), rows, d, r, sum_rows)
                parallel_do(size(x), d, rows, r, h, weigh)
                parallel_do(size(x), sums, weights, d, x, [dy,dx], gather)
            endif
        end
    end
    y = sums ./ weights
end

img = noise([276,276], 1)
benchmark(() -> nonlocal_means(img, 5, 3, 2.0))
