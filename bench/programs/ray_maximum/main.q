% The brightest of 200 samples along each of 256x256 slanted rays through a 200x200x200 volume.

import "../harness.q"

function [] = __kernel__ cast(y : mat, volume : cube, pos : ivec2)
    brightest = 0.0
    for t = 0..199
        brightest = max(brightest, volume[int(0.625*pos[0] + 0.125*t), int(0.5*pos[1] + 0.25*t), int(0.875*t + 0.0625*pos[1])])
    end
    y[pos] = brightest
end

function y = project(volume)
    y = zeros(256, 256)
    parallel_do(size(y), y, volume, cast)
end

volume = noise([200,200,200], 1)
benchmark(() -> project(volume))
