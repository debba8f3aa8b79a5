% Tints a 1080x1920 frame with the colour that a table gives for each pixel's luminance.

import "../harness.q"

function [] = __kernel__ tint(y : cube'unchecked, x : cube'unchecked, table : mat, pos : ivec2)
    rgb = x[pos[0], pos[1], 0..2]
    level = 255 * dotprod(rgb, [0.2126, 0.7152, 0.0722])
    k = floor(level)
    gain = lerp(table[k, 0..2], table[k+1, 0..2], level - k)
    y[pos[0], pos[1], 0..2] = rgb .* gain
end

frame = noise([1080,1920,3], 1)
table = noise([256,3], 2)
tinted = zeros(size(frame))
benchmark(() -> (parallel_do(size(frame, 0..1), tinted, frame, table, tint); tinted))
