% Removes noise with non-local means: each pixel becomes an average of nearby pixels whose
% surroundings look like its own.
%
%     blazar run examples/denoise.q [PICTURE [RESULT]]
%
% Without a picture it adds noise to one of its own, and measures how much of that it removes.
%
% There is no kernel here, only loops. Blazar proves that the pixels are independent and runs them
% in parallel. To see what it decided for each loop:
%
%     blazar explain examples/denoise.q

% The mean squared difference between the 5x5 patches around (i,j) and (m,n).
% With 'clamped, a read beyond the border gives the nearest pixel.
function distance = patch_distance(x : mat'clamped, i, j, m, n)
    distance = 0.0
    for dy = -2..2
        for dx = -2..2
            distance += (x[i+dy, j+dx] - x[m+dy, n+dx])^2 / 25
        end
    end
end

function y = denoise(x : mat'clamped, sigma, reach = 5)
    y = zeros(size(x))
    for i = 0..size(x, 0)-1
        for j = 0..size(x, 1)-1
            total = 0.0
            weights = 0.0
            for m = i-reach..i+reach
                for n = j-reach..j+reach
                    % Noise alone puts equal patches 2*sigma^2 apart, so only the excess counts.
                    excess = max(patch_distance(x, i, j, m, n) - 2*sigma^2, 0)
                    weight = exp(-excess / (0.5 * sigma^2))
                    total += weight * x[m,n]
                    weights += weight
                end
            end
            y[i,j] = total / weights
        end
    end
end

% Rings on a chequered floor.
function x = test_picture(side)
    x = zeros(side, side)
    for i = 0..side-1
        for j = 0..side-1
            radius = sqrt((i - side/2)^2 + (j - side/2)^2)
            tile = mod(floor(i / 32) + floor(j / 32), 2)
            x[i,j] = radius < side/3 ? 128 + 90 * cos(radius / 4) : 70 + 110 * tile
        end
    end
end

% The mask cancels smooth shading, and leaves noise 6 times as strong. A median ignores the edges.
function sigma = noise_level(x : mat)
    residual = conv2(x, [[1, -2, 1], [-2, 4, -2], [1, -2, 1]], "valid")
    sigma = percentile(abs(residual), 50) / (6 * 0.6745)
end

function [] = main(path : string = "", result_path : string = "")
    clean = test_picture(384)
    noisy = path == "" ? clean + 25 * randn(size(clean)) : imread(path)

    restored = zeros(size(noisy))
    for channel = 0..size(noisy, 2)-1
        sigma = max(noise_level(noisy[:,:,channel]), 0.5)
        printf("Noise of channel %d: %.1f", channel, sigma)
        restored[:,:,channel] = denoise(noisy[:,:,channel], sigma)
    end
    if path == ""
        printf("PSNR rose from %.1f dB to %.1f dB", psnr(noisy, clean), psnr(restored, clean))
    end
    if result_path != ""
        imwrite(result_path, min(restored, 65535))
    end

    range = [0, max(255, percentile(restored, 99.9))]
    subplot(1, 2, 0)
    imshow(noisy, range)
    title("Noisy")
    subplot(1, 2, 1)
    imshow(restored, range)
    title("Denoised")
end
