% Thresholds and regions

% Otsu's threshold, in the units of x and from a histogram of its range. The foreground is x > threshold.
function threshold = otsu_threshold(x : cube{:}, bins : int = 256)
    lo = min(x)
    hi = max(x)
    shares = histogram(x, bins, lo, hi) / numel(x)
    whole = sum(shares)
    moment = sum(shares .* (0..bins-1))
    [share, partial, best, choice] = [0.0, 0.0, -1.0, 0.0]
    for b = 0..bins-2
        share += shares[b]
        partial += b * shares[b]
        between = (moment * share - whole * partial) ^ 2 / (share * (whole - share))
        if shares[b] > 0 && between > best
            best = between
            choice = b
        endif
    end
    threshold = lo + (choice + 0.5) * (hi - lo) / bins
end

% Spreads the values evenly from 0 to peak: each becomes the share of elements in its bin of the histogram or a lower one.
function y = histeq(x : cube{:}, peak : scalar = 255, bins : int = 256)
    lo = min(x)
    hi = max(x)
    levels = cumsum(histogram(x, bins, lo, hi), 1)
    levels = levels * (peak / levels[bins - 1])
    y = zeros(size(x))
    for i = 0..numel(x)-1
        level = levels[__histogram_bin(x[i], bins, lo, hi)]
        y[i] = isnan(x[i]) ? x[i] : level
    end
end

% Ints that number the connected regions that are not zero, from 1 in row-major order. The connectivity is 4 or 8 for an image and 6 or 26 for a volume; the default is the larger.
function [labels, count : int] = bwlabel[T](x : cube[T], connectivity : int = size(x, 2) > 1 ? 26 : 8)
    [M, N, K] = size(x)
    if connectivity != 6 && connectivity != 26 && (K > 1 || connectivity != 4 && connectivity != 8)
        error("the connectivity is 4 or 8 for an image and 6 or 26 for a volume, but got ", connectivity, " for the size ", size(x))
    endif
    % The unit of work is a run of elements along the last dimension.
    if K > 1
        [labels, count] = __labelled_lines(reshape(x, M * N, K), N, connectivity > 6)
        labels = reshape(labels, M, N, K)
    else
        [labels, count] = __labelled_lines(x, M, connectivity > 6)
    endif
end

% The rows of x are the lines of a volume, so many to a plane.
function [labels, count : int] = __labelled_lines(x, plane : int, diagonal : int)
    [M, N] = size(x, 0..1)
    % The runs of line i have the numbers from first[i] up to first[i + 1]. Its row of edges has the start and end of each.
    first = ivec(M + 1)
    edges = mat[int](M, N + 2)
    for i = 0..M-1
        n = 0
        inside = 0
        for j = 0..N-1
            edges[i, n] = j
            n += xor(inside, x[i, j] != 0)
            inside = x[i, j] != 0
        end
        edges[i, n] = N
        first[i + 1] = shr(n + 1, 1)
    end
    for i = 1..M
        first[i] += first[i - 1]
    end

    parent = ivec(first[M] + 1)
    for r = 0..first[M]-1
        parent[r] = r
    end
    for i = 1..M-1
        row = mod(i, plane)
        if row > 0
            __join_lines(parent, edges, first, i, i - 1, diagonal)
        endif
        if i >= plane
            for beside = max(-diagonal, -row)..min(diagonal, plane - 1 - row)
                __join_lines(parent, edges, first, i, i - plane + beside, diagonal)
            end
        endif
    end
    % A parent comes before its children, so one pass turns parents into labels.
    count = 0
    for r = 0..first[M]-1
        count += parent[r] == r
        parent[r] = parent[r] == r ? count : parent[parent[r]]
    end

    labels = mat[int](M, N)
    for i = 0..M-1
        r = first[i] - 1
        inside = 0
        for j = 0..N-1
            r += (x[i, j] != 0) > inside
            inside = x[i, j] != 0
            labels[i, j] = inside * parent[clamp(r, numel(parent) - 1)]
        end
    end
end

% Unites the runs of line i with those that they touch in an earlier line.
function [] = __join_lines(parent, edges, first, i : int, earlier : int, slack : int)
    a = 0
    b = 0
    while a < first[i + 1] - first[i] && b < first[earlier + 1] - first[earlier]
        here = edges[i, 2 * a + 1]
        there = edges[earlier, 2 * b + 1]
        touch = max(edges[i, 2 * a], edges[earlier, 2 * b]) < min(here, there) + slack
        __unite(parent, first[i] + a, touch ? first[earlier] + b : first[i] + a)
        a += here < there
        b += here >= there
    end
end

% Rem's algorithm: climbs from the node with the later parent, and hangs it on the earlier one.
function [] = __unite(parent, p : int, q : int)
    repeat
        later = max(parent[p], parent[q])
        earlier = min(parent[p], parent[q])
        node = parent[p] > parent[q] ? p : q
        q = p + q - node
        parent[node] = earlier
        p = later
    until or(later == earlier, later == node)
end

% Keeps the regions of at least so many elements as ones, and makes the rest zero.
function y = bwareaopen[T](x : cube[T], least : int, connectivity : int = size(x, 2) > 1 ? 26 : 8)
    [labels, count] = bwlabel(x, connectivity)
    y = __chosen_regions(labels, bincount(labels, count + 1) >= least)
end

% Ones where the label is not 0 and is chosen.
function y = __chosen_regions(labels, chosen)
    y = zeros(size(labels))
    for i = 0..numel(y)-1
        y[i] = (labels[i] > 0) * chosen[clamp(labels[i], numel(chosen) - 1)]
    end
end

% Ones where a mat is not zero, and in the holes that no path along rows and columns joins to the border.
function y = fill_holes[T](x : mat[T])
    [M, N] = size(x)
    [labels, count] = bwlabel(x == 0, 4)
    outside = zeros(count + 1)
    for i = 0..(N > 0 ? M - 1 : -1)
        outside[labels[i, 0]] = 1
        outside[labels[i, N - 1]] = 1
    end
    for j = 0..(M > 0 ? N - 1 : -1)
        outside[labels[0, j]] = 1
        outside[labels[M - 1, j]] = 1
    end
    y = 1 - __chosen_regions(labels, outside)
end

% Measures the regions 1, 2, ... of a labelled mat: a vec of counts, rows of [row, column], and rows of [top, left, bottom, right], inclusive.
function [area, centroid, bounds] = regionprops[T](labels : mat[T])
    [M, N] = size(labels)
    count = isempty(labels) ? 0 : max(int(max(labels)), 0)
    % Whole numbers keep the sums of a large region exact.
    sums = mat[int64](count + 1, 3)
    corners = mat[int](count + 1, 4)
    corners[:, 0..1] = max(M, N)
    corners[:, 2..3] = -1
    for i = 0..M-1
        for j = 0..N-1
            r = clamp(int(labels[i, j]), count)
            if r > 0
                sums[r, 0] += 1
                sums[r, 1] += i
                sums[r, 2] += j
                corners[r, 0] = min(corners[r, 0], i)
                corners[r, 1] = min(corners[r, 1], j)
                corners[r, 2] = i
                corners[r, 3] = max(corners[r, 3], j)
            endif
        end
    end
    area = float(reshape(sums[1..count, 0], count))
    centroid = float(sums[1..count, 1..2]) ./ float(sums[1..count, 0])
    bounds = float(corners[1..count, :])
end

% Canny's edges as ones: the ridges of the Sobel gradient after a blur, where they exceed low and lead to a place above high.
function y = canny(x : mat, sigma : scalar, low : scalar, high : scalar)
    [M, N] = size(x)
    blurred = gaussian_filter(x, sigma)
    down = sobel(blurred, 0)
    across = sobel(blurred, 1)
    strength = sqrt(down .^ 2 + across .^ 2)
    ridges = zeros(M, N)
    for i = 1..M-2
        for j = 1..N-2
            % The neighbours along the gradient lie between a side's pixel and a corner's.
            steep = abs(down[i, j]) > abs(across[i, j])
            rising = down[i, j] * across[i, j] < 0
            t = min(abs(down[i, j]), abs(across[i, j])) / max(abs(down[i, j]), abs(across[i, j]))
            ahead = lerp(steep ? strength[i + 1, j] : rising ? strength[i, j - 1] : strength[i, j + 1], rising ? strength[i + 1, j - 1] : strength[i + 1, j + 1], t)
            behind = lerp(steep ? strength[i - 1, j] : rising ? strength[i, j + 1] : strength[i, j - 1], rising ? strength[i - 1, j + 1] : strength[i - 1, j - 1], t)
            ridges[i, j] = (strength[i, j] >= low) * (strength[i, j] >= max(ahead, behind)) * strength[i, j]
        end
    end
    [labels, count] = bwlabel(ridges, 8)
    y = __chosen_regions(labels, bincount(labels .* (ridges >= high), count + 1) > 0)
end
