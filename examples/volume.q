% Smooths a 3-D volume without blurring its surfaces, by Perona-Malik diffusion, and measures what is in it.
%
%     blazar run examples/volume.q [STACK.tif]
%
% The pages of the stack become the third dimension. Without one, it makes a noisy coil and a ball.

function x = read_stack(path)
    pages = tiffread(path).slices
    x = zeros(size(pages[0], 0), size(pages[0], 1), numel(pages))
    for k = 0..numel(pages)-1
        x[:,:,k] = mean(pages[k], 2)
    end
end

% Differences well above the contrast are surfaces, and little flows across them.
flow = __device__ (difference : scalar, contrast : scalar) -> difference / (1 + (difference / contrast)^2)

function [] = __kernel__ diffuse(y : cube, x : cube'clamped, contrast : scalar, pos : ivec3)
    here = x[pos]
    total = flow(x[pos + [1,0,0]] - here, contrast) + flow(x[pos - [1,0,0]] - here, contrast)
    total += flow(x[pos + [0,1,0]] - here, contrast) + flow(x[pos - [0,1,0]] - here, contrast)
    total += flow(x[pos + [0,0,1]] - here, contrast) + flow(x[pos - [0,0,1]] - here, contrast)
    y[pos] = here + total / 7
end

function x = phantom(side)
    x = zeros(side, side, side)
    for i = 0..side-1
        for j = 0..side-1
            for k = 0..side-1
                [u, v, w] = [i, j, k] / side - 0.5
                coil = (u - 0.3 * cos(14 * w))^2 + (v - 0.3 * sin(14 * w))^2 < 0.12^2 && abs(w) < 0.42
                x[i,j,k] = coil || u^2 + v^2 + w^2 < 0.12^2 ? 160 : 40
            end
        end
    end
end

function [] = main(path : string = "")
    truth = phantom(128)
    noisy = path == "" ? truth + 40 * randn(size(truth)) : read_stack(path)

    contrast = max(percentile(abs(diff(noisy, 1)), 50) * 0.6, 1e-3)
    x = noisy
    for step = 1..25
        y = uninit(size(x))
        parallel_do(size(x), y, x, contrast, diffuse)
        x = y
    end

    solid = bwareaopen(x > otsu_threshold(x), 100)
    [labels, count] = bwlabel(solid)
    printf("%d objects fill %.2f%% of the volume", count, 100 * mean(solid))
    if path == ""
        printf("%.3f%% of the voxels are classed wrongly", 100 * mean(solid != (truth > 100)))
    end

    middle = floor(size(x, 2) / 2)
    subplot(1, 3, 0)
    imshow(imresize(noisy[:,:,middle], 2, "nearest"), [])
    title("Middle slice")
    subplot(1, 3, 1)
    imshow(imresize(x[:,:,middle], 2, "nearest"), [])
    title("Smoothed")
    subplot(1, 3, 2)
    imshow(imresize(squeeze(amax(labels, 0)), 2, "nearest"), [])
    title("Objects, from the side")
end
