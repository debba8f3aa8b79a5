% The covariance of all 7x7 patches of a 300x300 image: a 49-row matrix times its transpose.

import "../harness.q"

function covariance = patch_covariance(x, side)
    M = size(x, 0) - side + 1
    N = size(x, 1) - side + 1
    patches = zeros(side^2, M*N)
    for dy = 0..side-1
        for dx = 0..side-1
            patches[dy*side + dx, :] = reshape(x[dy..dy+M-1, dx..dx+N-1], [M*N])
        end
    end
    covariance = patches * transpose(patches) / (M*N)
end

img = noise([300,300], 1) - 0.5
benchmark(() -> patch_covariance(img, 7))
