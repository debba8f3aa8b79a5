% The gravitational acceleration of each of 4000 bodies, summed over all pairs.

import "../harness.q"

function [] = __kernel__ attract(acceleration : mat, position : mat, mass : vec, pos : int)
    here = position[pos, 0..2]
    total = [0.0, 0.0, 0.0]
    for k = 0..numel(mass)-1
        d = position[k, 0..2] - here
        r2 = sum(d .* d) + 0.01
        total += mass[k] / (r2 * sqrt(r2)) * d
    end
    acceleration[pos, 0..2] = total
end

function acceleration = gravity(position, mass)
    acceleration = zeros(size(position))
    parallel_do(numel(mass), acceleration, position, mass, attract)
end

position = noise([4000,3], 1)
mass = noise([4000], 2)
benchmark(() -> gravity(position, mass))
