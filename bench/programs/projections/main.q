% Sums of a 250x250x250 volume along each of its three axes, side by side.

import "../harness.q"

function views = project(volume)
    n = size(volume, 0)
    views = zeros(n, 3*n)
    for axis = 0..2
        views[:, axis*n..(axis+1)*n-1] = squeeze(sum(volume, axis))
    end
end

volume = noise([250,250,250], 1) - 0.5
benchmark(() -> project(volume))
