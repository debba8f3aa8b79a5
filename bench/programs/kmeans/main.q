% One round of k-means: 500,000 colours go to the nearest of 32 centres, which move to their means.

import "../harness.q"

function [] = __kernel__ assign(sums : mat, counts : vec, points : mat, centres : mat, pos : int)
    p = points[pos, 0..2]
    nearest = 0
    shortest = maxvalue(scalar)
    for k = 0..size(centres, 0)-1
        d = p - centres[k, 0..2]
        distance = dotprod(d, d)
        if distance < shortest
            shortest = distance
            nearest = k
        endif
    end
    sums[nearest, 0..2] += p
    counts[nearest] += 1
end

function moved = kmeans_round(points, centres)
    sums = zeros(size(centres))
    counts = zeros(size(centres, 0))
    parallel_do(size(points, 0), sums, counts, points, centres, assign)
    moved = sums ./ repmat(transpose(counts), [1,3])
end

points = noise([500000,3], 1)
centres = noise([32,3], 2)
benchmark(() -> kmeans_round(points, centres))
