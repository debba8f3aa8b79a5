% Tomographic back-projection: a 3-D grid of pixels and 180 angles sums into a 256x256 image.

import "../harness.q"

function [] = __kernel__ smear(img : mat, sinogram : mat, cosines : vec, sines : vec, pos : ivec3)
    view = pos[2]
    t = (pos[1] - 128) * cosines[view] + (pos[0] - 128) * sines[view] + 192
    k = int(t)
    img[pos[0], pos[1]] += lerp(sinogram[view,k], sinogram[view,k+1], t - k)
end

function img = backproject(sinogram)
    views = size(sinogram, 0)
    angles = (0..views-1) * (pi / views)
    img = zeros(256, 256)
    parallel_do([256,256,views], img, sinogram, cos(angles), sin(angles), smear)
end

sinogram = noise([180,384], 1) - 0.5
benchmark(() -> backproject(sinogram))
