% Finds and counts bright cells on an uneven background, also where two of them touch.
%
%     blazar run examples/count.q [PICTURE [RADIUS]]
%
% RADIUS is that of a typical cell, in pixels. Without a picture it makes one with 120 cells.

function mask = segment(x : mat, radius)
    smooth = gaussian_filter(x, radius / 6)
    window = 2 * ceil(3 * radius) + 1
    flat = imtophat(smooth, ones(window, window))
    mask = bwareaopen(fill_holes(flat > otsu_threshold(flat)), int(radius^2 / 2))
end

% A cell's centre is further from the background than anything near it, even in a clump.
function centres = find_centres(mask : mat, radius)
    depth = gaussian_filter(bwdist(mask == 0), 1)
    peaks = (depth == imdilate(depth, disk(0.7 * radius))) .* (depth > radius / 3)
    [labels, count] = bwlabel(imdilate(peaks))
    [area, centres, bounds] = regionprops(labels)
end

function x = culture(rows, columns, radius)
    spacing = 4 * radius
    x = zeros(spacing * (rows + 1), spacing * (columns + 1))
    for k = 0..rows*columns-1
        centre = spacing * (ind2pos([rows, columns], k) + 1) + 2.4 * radius * (rand(2) - 0.5)
        [extent, brightness] = [radius * (0.85 + 0.3 * rand()), 90 + 40 * rand()]
        for i = int(centre[0] - 2*radius)..int(centre[0] + 2*radius)
            for j = int(centre[1] - 2*radius)..int(centre[1] + 2*radius)
                x[i,j] = max(x[i,j], brightness * saturate(extent - norm([i, j] - centre)))
            end
        end
    end
    x = randp(x + repmat(linspace(20, 110, size(x, 1)), [size(x, 0), 1]))
end

function [] = main(path : string = "", radius : scalar = 10)
    x = path == "" ? culture(10, 12, 10) : rgb2gray(imread(path))
    mask = segment(x, radius)
    [labels, clumps] = bwlabel(mask)
    centres = find_centres(mask, radius)
    count = size(centres, 0)
    printf("%d cells in %d clumps, with a mean area of %.0f pixels", count, clumps, sum(mask) / max(count, 1))

    imshow(x, [])
    title($"{count} cells")
    hold("on")
    if count > 0
        scatter(centres[:,1], centres[:,0], "r+")
    end
end
