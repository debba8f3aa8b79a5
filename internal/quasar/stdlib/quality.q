% Image quality

% The mean of the squared differences of two images.
function y = immse(x, reference)
    __require_same_size(x, reference)
    y = mean(__energy(__widened(x) - __widened(reference)))
end

% The peak signal-to-noise ratio in dB. peak is the range of the values.
function y = psnr(x, reference, peak : scalar = 255)
    y = 10 * log10(peak ^ 2 / immse(x, reference))
end

% The mean structural similarity of Wang and others over all channels, with an 11 x 11 Gaussian window of sigma 1.5 wherever it fits.
function y = ssim(x : cube, reference : cube, peak : scalar = 255)
    __require_same_size(x, reference)
    if min(size(x, 0), size(x, 1)) < 11
        error("ssim needs images of at least 11 x 11 pixels, but got ", size(x))
    endif
    % Sums and differences need four blurs in place of five, and centring keeps the variances from cancelling.
    level = mean(reference)
    both = x + reference - 2 * level
    apart = x - reference
    g = gaussian_kernel(1.5, 5)
    blur = z -> __valid_correlation(__valid_correlation(z, transpose(g)), g)
    s = blur(both)
    d = blur(apart)
    spread = blur(both .^ 2) - s .^ 2
    mismatch = blur(apart .^ 2) - d .^ 2
    brightness = (s + 2 * level) .^ 2 + 2 * (0.01 * peak) ^ 2
    contrast = spread + 2 * (0.03 * peak) ^ 2
    y = mean((brightness - d .^ 2) .* (contrast - mismatch) ./ ((brightness + d .^ 2) .* (contrast + mismatch)))
end

function [] = __require_same_size(a, b)
    if numel(size(a)) != numel(size(b)) || any(size(a) != size(b))
        error("the arrays must have one size, but have ", size(a), " and ", size(b))
    endif
end

% The squared magnitude.
function y = __energy(x)
    if iscomplex(x)
        y = real(x) .^ 2 + imag(x) .^ 2
    else
        y = x .^ 2
    endif
end
