% For each of 1,000 descriptors of 128 numbers, the squared distance to the nearest of 1,500 others.

import "../harness.q"

function best = nearest(queries, known)
    best = zeros(size(queries, 0))
    for i = 0..size(queries,0)-1
        lowest = 1e30
        for j = 0..size(known,0)-1
            distance = 0.0
            for k = 0..size(known,1)-1
                distance += (queries[i,k] - known[j,k])^2
            end
            lowest = min(lowest, distance)
        end
        best[i] = lowest
    end
end

queries = noise([1000,128], 1)
known = noise([1500,128], 20)
benchmark(() -> nearest(queries, known))
