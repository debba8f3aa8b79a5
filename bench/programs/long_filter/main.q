% A filter of 257 taps on a minute of sound at 16 kHz, decimated by two.

import "../harness.q"

function y = decimate(x, taps)
    y = zeros(int((numel(x) - numel(taps)) / 2))
    for m = 0..numel(y)-1
        for k = 0..numel(taps)-1
            y[m] += taps[k] * x[2*m + k]
        end
    end
end

x = noise([960001], 1) - 0.5
taps = noise([257], 2) - 0.5
benchmark(() -> decimate(x, taps))
