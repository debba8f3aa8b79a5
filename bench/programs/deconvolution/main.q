% Ten rounds of Richardson and Lucy's deconvolution of a 512x512 image, with a 9x9 blur.

import "imfilter.q"
import "../harness.q"

function u = deconvolve(blurred, blur)
    u = copy(blurred)
    for k = 1..10
        u = u .* imfilter(blurred ./ (imfilter(u, blur, [4,4], "mirror") + 0.01), blur, [4,4], "mirror")
    end
end

img = noise([512,512], 1)
blur = noise([9,9], 2) / 40
benchmark(() -> deconvolve(img, blur))
