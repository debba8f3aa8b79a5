% Sharpens a blurred picture by Richardson-Lucy deconvolution, which suits photon noise.
%
%     blazar run examples/deconvolve.q [PICTURE [SIGMA [ROUNDS [RESULT]]]]
%
% The blur is taken to be a Gaussian of SIGMA pixels. For a measured point spread function, put
% imfilter(x, psf) in place of one blur and its mirror image in place of the other.

function estimate = richardson_lucy(observed, sigma, rounds)
    estimate = copy(observed)
    for k = 1..rounds
        predicted = gaussian_filter(estimate, sigma)
        estimate = estimate .* gaussian_filter(observed ./ (predicted + 1e-6), sigma)
        progress(k, rounds, "deconvolving")
    end
end

% Spokes that get finer towards the centre, as on a resolution target.
function x = star(side)
    x = zeros(side, side)
    for i = 0..side-1
        for j = 0..side-1
            [u, v] = [i - side/2 + 0.5, j - side/2 + 0.5]
            inside = u^2 + v^2 < (0.45 * side)^2
            x[i,j] = inside && sin(24 * atan2(u, v)) > 0 ? 220 : 12
        end
    end
end

function [] = main(path : string = "", sigma : scalar = 2.5, rounds : int = 60, result_path : string = "")
    sharp = star(384)
    photons = 20    % for each grey level
    observed = path == "" ? randp(photons * gaussian_filter(sharp, sigma)) / photons : imread(path)

    restored = richardson_lucy(observed, sigma, rounds)
    if path == ""
        printf("PSNR rose from %.1f dB to %.1f dB", psnr(observed, sharp), psnr(restored, sharp))
    end
    if result_path != ""
        imwrite(result_path, min(restored, 65535))
    end

    range = [0, max(255, max(observed))]
    subplot(1, 2, 0)
    imshow(observed, range)
    title("Observed")
    subplot(1, 2, 1)
    imshow(restored, range)
    title($"After {rounds} rounds")
end
