% Floyd and Warshall's shortest paths between all pairs of 500 nodes.

import "../harness.q"

function d = shortest_paths(lengths)
    d = copy(lengths)
    n = size(d, 0)
    for k = 0..n-1
        for i = 0..n-1
            for j = 0..n-1
                d[i,j] = min(d[i,j], d[i,k] + d[k,j])
            end
        end
    end
end

lengths = 1 + 1024 * noise([500,500], 1)
benchmark(() -> shortest_paths(lengths))
