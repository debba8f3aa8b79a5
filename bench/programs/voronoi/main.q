% The number of the nearest of 100 sites, for each of 1000x1000 pixels.

import "../harness.q"

function [] = __kernel__ nearest(y : mat, sites : mat, pos : ivec2)
    least = 1e30
    for s = 0..size(sites,0)-1
        distance = (pos[0] - sites[s,0])^2 + (pos[1] - sites[s,1])^2
        if distance < least
            least = distance
            y[pos] = s
        endif
    end
end

function y = voronoi(sites)
    y = zeros(1000, 1000)
    parallel_do(size(y), y, sites, nearest)
end

sites = 1024 * noise([100,2], 1)
benchmark(() -> voronoi(sites))
