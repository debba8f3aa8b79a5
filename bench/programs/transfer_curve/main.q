% Converts a 1080x1920x3 frame from sRGB to hybrid log-gamma, in whole-array formulas with masks.

import "../harness.q"

from_srgb = v -> (v <= 0.04045) .* v / 12.92 + (v > 0.04045) .* ((v + 0.055) / 1.055) .^ 2.4

function v = to_hlg(e)
    dark = e <= 1/12
    v = dark .* sqrt(3 * e) + (1 - dark) .* (0.178833 * log(max(12*e, 1) - 0.284669) + 0.559911)
end

frame = 255 * noise([1080,1920,3], 1)
benchmark(() -> 1023 * to_hlg(from_srgb(frame / 255)))
