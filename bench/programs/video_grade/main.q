% Expands a uint8 1080x1920 video frame to high dynamic range, with the settings in an object().

import "../harness.q"

function y = expand(frame, settings)
    linear = (float(frame) / 255) .^ settings.gamma
    luminance = 0.2126 * linear[:,:,0] + 0.7152 * linear[:,:,1] + 0.0722 * linear[:,:,2] + 1e-6
    bright = luminance > settings.knee
    boosted = settings.peak * (luminance + bright .* settings.curve(luminance - settings.knee))
    y = zeros(size(linear))
    for c = 0..2
        y[:,:,c] = ((linear[:,:,c] ./ luminance - 1) * settings.saturation + 1) .* boosted
    end
end

settings = object()
settings.gamma = 2.2
settings.knee = 0.4
settings.peak = 10
settings.saturation = 1.25
settings.curve = x -> 3 * x .^ 2
frame = cube[uint8](1080, 1920, 3)
frame[:,:,:] = 256 * noise(size(frame), 1)
benchmark(() -> expand(frame, settings))
