% The table of edit distances between all prefixes of two strings of 2000 and 2500 letters.

import "../harness.q"

function d = edit_distances(a, b)
    m = numel(a)
    n = numel(b)
    d = mat[int](m + 1, n + 1)
    d[:,0] = 0..m
    d[0,:] = 0..n
    for i = 1..m
        for j = 1..n
            replace = d[i-1,j-1] + (a[i-1] != b[j-1])
            d[i,j] = min(replace, min(d[i-1,j], d[i,j-1]) + 1)
        end
    end
end

a = int(4 * noise([2000], 1))
b = int(4 * noise([2500], 2))
benchmark(() -> edit_distances(a, b))
