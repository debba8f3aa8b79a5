% An implicit diffusion step for a 512x512 image: 30 rounds of steepest descent on imfilter.

import "imfilter.q"
import "../harness.q"

function x = diffuse(b, step, rounds = 30)
    laplacian = [[0.5,1,0.5], [1,-6,1], [0.5,1,0.5]]
    A = x -> x - step * imfilter(x, laplacian, [1,1], "circular")
    x = zeros(size(b))
    r = b
    for k = 1..rounds
        q = A(r)
        alpha = sum(r .* r) / sum(r .* q)
        x = x + alpha * r
        r = r - alpha * q
    end
end

img = noise([512,512], 1) - 0.5
benchmark(() -> diffuse(img, 0.75))
