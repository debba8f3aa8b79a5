% Non-linear filters

% A median filter, to denoise: the median of each channel over windows of (2r+1) x (2r+1) pixels. r may also give a radius for each dimension.
function y = immedfilt(x : cube, r = 1, mode : string = "mirror")
    [rows, columns, deep] = __radii(r, "immedfilt")
    if rows == 1 && columns == 1 && deep == 0
        y = __median_of_nine(x, mode)
    else
        y = percentile_filter(x, r, 50, mode)
    endif
end

function [rows : int, columns : int, deep : int] = __radii(r, name : string)
    [down, across, front] = __per_dimension(r, name)
    [rows, columns, deep] = [__radius(down), __radius(across), __radius(front)]
    if (2.0 * rows + 1) * (2.0 * columns + 1) * (2.0 * deep + 1) > 1e9
        error(name, " takes windows of at most 1000000000 elements, but got the radius ", r)
    endif
end

% Of the three columns, sorted, only the greatest low, the middle middle and the least high can be the median.
function y = __median_of_nine(x, mode : string)
    at = __extended(x, mode)
    middle = (a, b, c) -> max(min(a, b), min(max(a, b), c))
    column = (pick, i, j, k) -> pick(at(i - 1, j, k), at(i, j, k), at(i + 1, j, k))
    window = (outer, inner, i, j, k) -> outer(column(inner, i, j - 1, k), column(inner, i, j, k), column(inner, i, j + 1, k))
    low = (a, b, c) -> min(min(a, b), c)
    high = (a, b, c) -> max(max(a, b), c)
    y = zeros(size(x))
    for i = 0..size(x, 0)-1
        for j = 0..size(x, 1)-1
            for k = 0..size(x, 2)-1
                y[i, j, k] = middle(window(high, low, i, j, k), window(middle, middle, i, j, k), window(low, high, i, j, k))
            end
        end
    end
end

% Of the n values in each window, as for immedfilt, the one with floor(n*p/100) before it in ascending order.
function y = percentile_filter(x : cube, r, p : scalar, mode : string = "mirror")
    [rows, columns, deep] = __radii(r, "percentile_filter")
    if !(p >= 0 && p <= 100)
        error("a percentile must be from 0 to 100")
    endif
    count = (2 * rows + 1) * (2 * columns + 1) * (2 * deep + 1)
    before = min(int(count * p / 100), count - 1)
    padded = padarray(x, [rows, columns, deep], mode)
    y = zeros(size(x))
    for i = 0..size(x, 0)-1
        for j = 0..size(x, 1)-1
            for k = 0..size(x, 2)-1
                % The answer lies from low to high, which are values of the window. Each round halves the gap,
                % and moves no data, so neighbouring pixels run side by side.
                low = 1 / 0
                high = -1 / 0
                for a = 0..2*rows
                    for b = 0..2*columns
                        for c = 0..2*deep
                            low = min(low, padded[i + a, j + b, k + c])
                            high = max(high, padded[i + a, j + b, k + c])
                        end
                    end
                end
                while low < high
                    guess = low / 2 + high / 2
                    guess = guess >= low && guess < high ? guess : low
                    under = 0
                    below = low
                    above = high
                    for a = 0..2*rows
                        for b = 0..2*columns
                            for c = 0..2*deep
                                v = padded[i + a, j + b, k + c]
                                under += v <= guess
                                below = v <= guess && v > below ? v : below
                                above = v > guess && v < above ? v : above
                            end
                        end
                    end
                    low = under > before + 1 ? low : under > before ? below : above
                    high = under > before ? below : under == before ? above : high
                end
                y[i, j, k] = low == high ? low : 0 / 0
            end
        end
    end
end

% Averages neighbours, to denoise and keep edges, by a Gaussian of their distance and one of their difference in colour, within a radius of n, or ceil(2*sigma) if n is 0.
function y = bilateral_filter(x : cube, sigma : scalar, sigma_range : scalar, n : int = 0, mode : string = "symmetric")
    if !(sigma > 0 && sigma_range > 0)
        error("bilateral_filter needs positive sigmas, but got ", sigma, " and ", sigma_range)
    endif
    r = __radius(n != 0 ? n : ceil(2 * sigma))
    [M, N, K] = size(x)
    padded = padarray(x, r, mode)
    near = -0.5 / sigma ^ 2
    alike = -0.5 / sigma_range ^ 2
    y = zeros(M, N, K)
    for i = 0..M-1
        for j = 0..N-1
            total = 0.0
            sums = zeros(K)
            for a = 0..2*r
                for b = 0..2*r
                    difference = 0.0
                    for k = 0..K-1
                        difference += (padded[i + a, j + b, k] - x[i, j, k]) ^ 2
                    end
                    weight = exp(near * ((a - r) ^ 2 + (b - r) ^ 2) + alike * difference)
                    total += weight
                    for k = 0..K-1
                        sums[k] += weight * padded[i + a, j + b, k]
                    end
                end
            end
            for k = 0..K-1
                y[i, j, k] = sums[k] / total
            end
        end
    end
end

% The correlation coefficient of a template with each place where it fits in an image, by its top left corner. A flat place gives 0.
function y = match_template(x : mat, template : mat)
    [P, Q] = size(template)
    if isempty(template) || P > size(x, 0) || Q > size(x, 1)
        error("a template of size ", size(template), " does not fit in an image of size ", size(x))
    endif
    x = x - mean(x)
    pattern = template - mean(template)
    total = z -> __valid_correlation(__valid_correlation(z, ones(P, 1)), ones(1, Q))
    squares = total(x .^ 2)
    spread = squares - total(x) .^ 2 / (P * Q)
    products = __correlation(x, pattern, 0, 0, 0, size(x, 0) - P + 1, size(x, 1) - Q + 1, 1, "safe")
    energy = sum(pattern .^ 2)
    y = ifelse(spread * energy <= 1e-5 * squares * energy, 0, products ./ sqrt(spread * energy))
end
