% The log power spectra of 6,000 windowed frames of 512 samples, one frame at a time.

import "../harness.q"

function power = spectrogram(x, window, hop, frames)
    n = numel(window)
    power = zeros(frames, n/2 + 1)
    for f = 0..frames-1
        spectrum = fft1(x[f*hop..f*hop+n-1] .* window)
        power[f,:] = log(abs(spectrum[0..n/2]) .^ 2 + 0.001)
    end
end

x = noise([1000000], 1) - 0.5
window = 0.5 - 0.5 * cos(2 * pi * (0..511) / 512)
benchmark(() -> spectrogram(x, window, 160, 6000))
