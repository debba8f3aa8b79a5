% Labels the connected parts of a 1000x1000 mask, by union and find.

import "../harness.q"

function r = root(parents, k)
    r = k
    while parents[r] != r
        parents[r] = parents[parents[r]]
        r = parents[r]
    end
end

function labels = components(mask)
    [M,N] = size(mask)
    parents = vec[int](M*N)
    for k = 0..M*N-1
        parents[k] = k
    end
    for i = 0..M-1
        for j = 0..N-1
            if mask[i,j] && j > 0 && mask[i,j-1]
                parents[i*N+j] = root(parents, i*N+j-1)
            endif
            if mask[i,j] && i > 0 && mask[i-1,j]
                above = root(parents, (i-1)*N+j)
                parents[root(parents, i*N+j)] = above
            endif
        end
    end
    labels = zeros(M, N)
    for i = 0..M-1
        for j = 0..N-1
            labels[i,j] = root(parents, i*N+j)
        end
    end
end

mask = noise([1000,1000], 1) > 0.5
benchmark(() -> components(mask))
