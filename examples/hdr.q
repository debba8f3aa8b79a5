% Merges 8-bit photographs with different exposures into linear light, and maps that to a screen.
%
%     blazar run examples/hdr.q [PICTURE SECONDS]...
%
% The pictures must be aligned and in sRGB. Without any, it photographs a scene of its own.

% Each pixel counts as much as it is well exposed, and longer exposures are less noisy. Where all are
% burnt out, the shortest decides.
function light = merge(pictures, seconds)
    total = zeros(size(pictures[0]))
    weights = zeros(size(pictures[0]))
    for k = 0..numel(pictures)-1
        x = pictures[k]
        weight = seconds[k] * max(min(x, 250 - x), seconds[k] == min(seconds) ? 0.001 : 0)
        total += weight .* srgb2linear(x) / seconds[k]
        weights += weight
    end
    light = total ./ weights
end

% Compresses the lighting, which is the smooth part of the log luminance, and keeps the detail.
function picture = tone_map(light, stops = 4)
    level = log2(mean(light, 2) + 1e-6 * max(light))
    lighting = bilateral_filter(level, 4, 1.3)
    [low, high] = percentile(lighting, [1, 99.5])
    gain = exp2((lighting - high) * min(stops / max(high - low, 1e-3), 1) - lighting)
    picture = linear2srgb(saturate(light .* repmat(gain, [1, 1, size(light, 2)])))
end

% A dim, tiled wall with a window that is a thousand times as bright.
function light = room(M, N)
    light = zeros(M, N, 3)
    for i = 0..M-1
        for j = 0..N-1
            if abs(i - 0.4*M) < M/4 && abs(j - 0.65*N) < N/5 && abs(j - 0.65*N) > 2
                cloud = 0.5 + 0.5 * sin(i / 9 + 2 * sin(j / 23))
                light[i,j,:] = 100 * lerp([0.2, 0.4, 1.0], [1.0, 1.0, 1.0], cloud)
            else
                tile = mod(floor(i / 24) + floor(j / 24), 2)
                light[i,j,:] = (0.02 + 0.2 * j / N) * (0.5 + 0.5 * tile) * [1.0, 0.6, 0.35]
            end
        end
    end
end

photograph = (light, seconds) -> round(clamp(linear2srgb(saturate(light * seconds)) + randn(size(light)), 255))

function [] = main(...words)
    assert(mod(numel(words), 2) == 0, "each picture needs its exposure in seconds")
    scene = room(300, 400)
    count = isempty(words) ? 3 : numel(words) / 2
    pictures = cell(count)
    seconds = zeros(count)
    for k = 0..count-1
        seconds[k] = isempty(words) ? 0.008 * 20^k : words[2*k + 1]
        pictures[k] = isempty(words) ? photograph(scene, seconds[k]) : imread(words[2*k])
        subplot(2, count, k)
        imshow(pictures[k])
        title($"{seconds[k]} s")
    end

    light = merge(pictures, seconds)
    [dark, bright] = percentile(light, [0.1, 99.9])
    printf("The scene spans %.1f stops", log2(bright / max(dark, 1e-9 * bright)))
    if isempty(words)
        printf("Mean error of the merged light: %.1f%%", 100 * mean(abs(light ./ scene - 1)))
    end
    subplot(2, 1, 1)
    imshow(tone_map(light))
    title("Merged and tone mapped")
end
