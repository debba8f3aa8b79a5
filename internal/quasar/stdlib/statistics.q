% Statistics

% The median of each column as an array, or along dimension d; of a vec, a number. NaN gives NaN.
function y = median(x, d : int)
    y = percentile(x, 50, d)
end

function y = median(x)
    if isempty(x)
        error("median: the array is empty")
    elseif ndims(x) <= 1
        y = percentile(x, 50)
    else
        y = percentile(x, 50, 0)
    endif
end

% The percentiles p, from 0 to 100, of all elements, or along dimension d. It interpolates linearly, and gives a number for a number.
function y = percentile(x, p, d : int)
    __require_dimension(d)
    __require_ordered(x, p)
    dims = size(x, 0..max(d, numel(size(x)) - 1))
    dims[d] = numel(p)
    y = reshape(__percentiles(x, p, size(x, d), prod(size(x, d+1..max(d + 1, numel(dims))))), dims)
end

function y = percentile(x, p)
    __require_ordered(x, p)
    y = __percentiles(x, p, numel(x), 1)
    if isscalar(p)
        y = y[0]
    else
        y = reshape(y, size(p))
    endif
end

function [] = __require_ordered(x, p)
    if !isreal(x) || !isreal(p)
        error("a median or a percentile needs real numbers, but got a ", type(isreal(x) ? p : x))
    endif
end

% The covariance matrix of the columns of x, whose rows are observations. It divides by one less than their number.
function y = cov(x : mat)
    if size(x, 0) == 1
        x = transpose(x)
    endif
    centred = x - mean(x, 0)
    y = __product(transpose(centred), centred) / max(size(x, 0) - 1, 1)
end

% The correlation coefficients of the columns of x. Those of a constant column are NaN.
function y = corrcoef(x : mat)
    y = cov(x)
    deviations = sqrt(reshape(diag(y), size(y, 0)))
    y = y ./ deviations ./ transpose(deviations)
    y = ifelse(abs(y) > 1, sign(y), y)
end

% How many elements fall into each of some equal bins from lo to hi, by default from least to greatest. The last bin includes hi.
function y = histogram(x : cube{:}, bins : int = 256, lo : scalar = min(x), hi : scalar = max(x))
    if bins < 1 || !(lo <= hi) || isinf(hi - lo)
        error("histogram needs at least one bin and a finite range, but got ", bins, " from ", lo, " to ", hi)
    endif
    counts = ivec(bins + 1)
    for i = 0..numel(x)-1
        counts[x[i] >= lo && x[i] <= hi ? __histogram_bin(x[i], bins, lo, hi) : bins] += 1
    end
    y = float(counts[0..bins-1])
end

function bin : int = __histogram_bin(x : scalar, bins : int, lo : scalar, hi : scalar)
    bin = clamp(int((x - lo) * bins / (hi > lo ? hi - lo : 1.0)), bins - 1)
end

% How often each whole number from 0 to n-1 occurs in x. Fractions are truncated, and other numbers left out.
function y = bincount[T](x : cube{:}[T], n : int = isempty(x) ? 0 : max(int(max(x)) + 1, 0))
    counts = ivec(n + 1)
    for i = 0..numel(x)-1
        counts[__bin(x[i], n)] += 1
    end
    y = float(counts[0..n-1])
end

% A vec of n sums: element k adds up the values whose index is k. Other indices are left out.
function y = accumarray[T](indices : cube{:}[T], values, n : int = isempty(indices) ? 0 : max(int(max(indices)) + 1, 0))
    if isscalar(values)
        y = values * bincount(indices, n)
    else
        __require_same_size(indices, values)
        y = __accumulated(indices, __widened(values), n)
    endif
end

function y = __accumulated[T](indices, values : cube{:}[T], n : int)
    y = vec[T](n + 1)
    for i = 0..numel(indices)-1
        y[__bin(indices[i], n)] += values[i]
    end
    y = y[0..n-1]
end

% Bin n takes what is outside.
function bin : int = __bin(x, n : int)
    bin = x >= 0 && x < n ? clamp(int(x), n) : n
end

% The coefficients, highest power first, of the polynomial of some degree that fits y at x by least squares.
function p = polyfit(x : mat, y : mat, degree : int)
    if numel(x) != numel(y) || degree < 0
        error("polyfit needs as many x as y and a degree from 0 up, but got ", numel(x), ", ", numel(y), " and ", degree)
    endif
    scale = max(max(abs(x)), 1e-30)
    powers = zeros(numel(x), degree + 1)
    for i = 0..numel(x)-1
        power = 1.0
        for k = 0..degree
            powers[i, degree - k] = power
            power *= x[i] / scale
        end
    end
    p = reshape(lstsq(powers, reshape(y, numel(y), 1)), degree + 1) ./ scale .^ (degree - (0..degree))
end
