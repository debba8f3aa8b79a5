% Computed tomography: projects a slice from many angles, as a scanner does, and reconstructs it by
% filtered back-projection.
%
%     blazar run examples/tomography.q [SINOGRAM [RESULT]]
%
% A sinogram has a row for each angle from 0 to 180 degrees, and a column for each detector. Without
% one, it scans a phantom of ellipses.

function [] = __kernel__ project(sinogram : mat, x : mat'safe, pos : ivec2)
    turn = pi * pos[0] / size(sinogram, 0)
    middle = (size(x, 0) - 1) / 2
    total = 0.0
    for step = 0..size(x, 0)-1
        p = middle + (pos[1] - middle) * [sin(turn), cos(turn)] + (step - middle) * [cos(turn), -sin(turn)]
        [i, j] = int(floor(p))
        total += lerp(lerp(x[i,j], x[i,j+1], p[1] - j), lerp(x[i+1,j], x[i+1,j+1], p[1] - j), p[0] - i)
    end
    sinogram[pos] = total
end

% Back-projection alone blurs. The ramp filter, here as a mask along each row, undoes that.
function filtered = ramp_filter(sinogram : mat)
    n = 1-size(sinogram, 1)..size(sinogram, 1)-1
    filtered = filter_along(sinogram, 2 ./ (pi^2 * (1 - 4 * n .^ 2)), 1)
end

function x = back_project(filtered : mat'safe)
    [angles, side] = size(filtered)
    turns = pi * (0..angles-1) / angles
    [sines, cosines] = `sin(turns), cos(turns)'
    middle = (side - 1) / 2
    x = zeros(side, side)
    for i = 0..side-1
        for j = 0..side-1
            total = 0.0
            for k = 0..angles-1
                at = middle + (i - middle) * sines[k] + (j - middle) * cosines[k]
                total += lerp(filtered[k, floor(at)], filtered[k, floor(at) + 1], frac(at))
            end
            seen = (i - middle)^2 + (j - middle)^2 <= middle^2
            x[i,j] = seen ? total * pi / angles : 0
        end
    end
end

function x = phantom(side)
    % The centre, the half axes and the density that each ellipse adds.
    ellipses = [[0, 0, 0.9, 0.7, 240], [0.02, 0, 0.83, 0.64, -160], [0, -0.25, 0.35, 0.13, -50],
        [0, 0.22, 0.28, 0.1, -50], [-0.45, 0, 0.2, 0.22, 40], [0.6, 0.1, 0.04, 0.04, 80]]
    x = zeros(side, side)
    for k = 0..size(ellipses, 0)-1
        [u, v, a, b, density] = ellipses[k,:]
        for i = 0..side-1
            for j = 0..side-1
                x[i,j] += density * (((2*i/side - 1 - u) / a)^2 + ((2*j/side - 1 - v) / b)^2 < 1)
            end
        end
    end
end

function [] = main(path : string = "", result_path : string = "")
    truth = phantom(320)
    if path == ""
        sinogram = zeros(360, 320)
        parallel_do(size(sinogram), sinogram, truth, project)
    else
        sinogram = rgb2gray(imread(path))
    end

    x = back_project(ramp_filter(sinogram))
    if path == ""
        printf("Reconstructed with a PSNR of %.1f dB", psnr(x, truth))
    end
    if result_path != ""
        imwrite(result_path, 255 * x / max(x), uint8)
    end

    subplot(1, 2, 0)
    imshow(sinogram, [])
    title("Sinogram")
    subplot(1, 2, 1)
    imshow(x, [0, max(x)])
    title("Reconstruction")
end
