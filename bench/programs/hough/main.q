% The Hough transform of a 720x1280 edge map: each edge pixel votes for a line of each of 128 slopes.

import "../harness.q"

function votes = hough(edges, slopes)
    [M,N] = size(edges)
    votes = zeros(numel(slopes), M + 2*N)
    for i = 0..M-1
        for j = 0..N-1
            if edges[i,j]
                for s = 0..numel(slopes)-1
                    votes[s, int(i - slopes[s] * j + N)] += 1
                end
            endif
        end
    end
end

edges = noise([720,1280], 1) > 0.96
slopes = (-64..63) / 64
benchmark(() -> hough(edges, slopes))
