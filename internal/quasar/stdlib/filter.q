% Linear filters
%
% Results are scalar or cscalar whatever the input. A large mask that is not separable goes through the FFT.

% Correlates each channel with the mask h: y[p] is the sum of h[q] * x[p + q - center]. A vec filters along rows, and a cube filters a volume. The centre is floor(size(h)/2) by default.
function y = imfilter[T](x : cube[T], h, center = [], mode : string = "safe")
    h = __mask(h, "imfilter")
    [top, left, front] = __centre(h, center)
    [M, N, K] = size(x)
    y = __correlation(__promoted(x, h), h, -top, -left, -front, M, N, K, mode)
end

function y = imfilter[T](x : cube[T], h, mode : string)
    y = imfilter(x, h, [], mode)
end

% The convolution of signals, images or volumes. The shape is "full", "same" (the size of x) or "valid" (where h fits inside x).
function y = convn[T](x : cube[T], h, shape : string = "full")
    h = flip(flip(flip(__mask(h, "convn"), 0), 1), 2)
    values = __promoted(x, h)
    [M, N, K] = size(x)
    [P, Q, R] = size(h)
    match shape with
    | "full" -> y = __correlation(values, h, 1 - P, 1 - Q, 1 - R, M + P - 1, N + Q - 1, K + R - 1, "safe")
    | "same" -> y = __correlation(values, h, -shr(P - 1, 1), -shr(Q - 1, 1), -shr(R - 1, 1), M, N, K, "safe")
    | "valid" -> y = __correlation(values, h, 0, 0, 0, max(M - P + 1, 0), max(N - Q + 1, 0), max(K - R + 1, 0), "safe")
    | _ -> error("there is no shape """, shape, """; the shapes are full, same and valid")
    end
end

% The convolution of each channel with a mat, as by convn.
function y = conv2[T](x : cube[T], h, shape : string = "full")
    if ndims(h) > 2
        error("conv2 needs a mat as its mask, but got a ", type(h), "; convn takes a cube")
    endif
    y = convn(x, h, shape)
end

% The convolution of two signals, as by convn. The result is a row or a column as x is.
function y = conv[T](x : mat[T], h, shape : string = "full")
    y = convn(x, __oriented(h, __running_dimension(x)), shape)
end

% Correlates the lines along dimension d with the vec h, about its centre.
function y = filter_along[T](x : cube[T], h, d : int, mode : string = "safe")
    mask = __oriented(__mask(h, "filter_along"), d)
    if size(x, d) == 1
        mask = reshape(mode == "safe" ? mask[shr(numel(mask), 1)] : sum(mask), 1, 1)
    endif
    [top, left, front] = __centre(mask, [])
    [M, N, K] = size(x)
    [P, Q, R] = size(mask)
    if __is_long(numel(mask), x, d)
        y = __valid_correlation(__window(__promoted(x, mask), -top, -left, -front, M + P - 1, N + Q - 1, K + R - 1, mode), mask)
    else
        y = __direct_correlation(__promoted(x, mask), mask, -top, -left, -front, M, N, K, mode)
    endif
end

% Whether a window along dimension d spends so long at the borders that a padded copy pays, and that copy is not far larger.
function y = __is_long(length : int, x, d : int)
    y = length > 32 && shr(length, 3) < size(x, d)
end

% Correlates with the vec column down the columns, and then with the vec row along the rows.
function y = separable_filter[T](x : cube[T], column, row, mode : string = "safe")
    y = filter_along(filter_along(x, column, 0, mode), row, 1, mode)
end

% Blurs each channel, to smooth or denoise. sigma is one number, or one for each dimension; three blur a volume. n is the radius, and 0 means ceil(3*sigma).
function y = gaussian_filter[T](x : cube[T], sigma, n : int = 0, mode : string = "symmetric")
    [rows, columns, deep] = __per_dimension(sigma, "gaussian_filter")
    y = separable_filter(x, gaussian_kernel(rows, n), gaussian_kernel(columns, n), mode)
    if numel(sigma) == 3
        y = filter_along(y, gaussian_kernel(deep, n), 2, mode)
    endif
end

% A vec of 2n+1 samples of a Gaussian that add up to 1. An n of 0 means ceil(3*sigma).
function h = gaussian_kernel(sigma : scalar, n : int = 0)
    if !(sigma >= 0) || n < 0
        error("a Gaussian needs a sigma and a radius that are not negative, but got ", sigma, " and ", n)
    endif
    radius = __radius(n > 0 ? n : ceil(3 * sigma))
    h = zeros(2 * radius + 1)
    for i = -radius..radius
        h[i + radius] = i == 0 ? 1.0 : exp(-0.5 * (i / sigma) ^ 2)
    end
    h = h / sum(h)
end

% The mean over a window of 2r+1 elements each way. r is one number, or one for each dimension.
function y = box_filter[T](x : cube[T], r, mode : string = "symmetric")
    [rows, columns, deep] = __per_dimension(r, "box_filter")
    y = __means_along(__means_along(x, __radius(rows), 0, mode), __radius(columns), 1, mode)
    if numel(r) == 3
        y = __means_along(y, __radius(deep), 2, mode)
    endif
end

function y = __means_along(x, r : int, d : int, mode : string)
    length = 2 * r + 1
    if __is_long(length, x, d)
        y = __long_windows(__widened(x), d, r, length, mode, 0, (a, b) -> a + b) / length
    else
        y = filter_along(x, ones(length) / length, d, mode)
    endif
end

% Combines each window of some length along dimension d, which starts so far before its element. It is put together from
% runs as long as the root of that. Unlike a running sum, this neither cancels nor carries a NaN beyond its window.
function y = __long_windows[T](x : cube[T], d : int, before : int, length : int, mode : string, start, combine)
    [down, across, deep] = __unit_step(d)
    [M, N, K] = size(x)
    shift = shr(__halvings(length), 1)
    [run, count] = [shl(1, shift), shr(length, shift)]
    covered = run * count
    padded = __window(x, -before * down, -before * across, -before * deep, M + (length - 1) * down, N + (length - 1) * across, K + (length - 1) * deep, mode)
    runs = cube[T](M + (covered - run) * down, N + (covered - run) * across, K + (covered - run) * deep)
    for i = 0..size(runs, 0)-1
        for j = 0..size(runs, 1)-1
            for k = 0..size(runs, 2)-1
                total : T = start
                for t = 0..run-1
                    total = combine(total, padded[i + t * down, j + t * across, k + t * deep])
                end
                runs[i, j, k] = total
            end
        end
    end
    y = cube[T](M, N, K)
    for i = 0..M-1
        for j = 0..N-1
            for k = 0..K-1
                total : T = start
                for t = 0..count-1
                    total = combine(total, runs[i + t * run * down, j + t * run * across, k + t * run * deep])
                end
                for t = covered..length-1
                    total = combine(total, padded[i + t * down, j + t * across, k + t * deep])
                end
                y[i, j, k] = total
            end
        end
    end
end

function y : int = __radius(r)
    if !(r >= 0)
        error("a radius cannot be negative, but got ", r)
    elseif r > 100000000
        error("a radius can be at most 100000000, but got ", r)
    endif
    y = int(r)
end

% The Sobel derivative of each channel along dimension d, 0 or 1: a difference of neighbours, weighted 1, 2, 1 across.
function y = sobel[T](x : cube[T], d : int, mode : string = "symmetric")
    if d != 0 && d != 1
        error("sobel works along dimension 0 or 1, not ", d)
    endif
    y = imfilter(x, d == 0 ? [[-1, -2, -1], [0, 0, 0], [1, 2, 1]] : [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]], mode)
end

% The sum of the four neighbours of each pixel, less four times the pixel.
function y = laplacian[T](x : cube[T], mode : string = "symmetric")
    y = imfilter(x, [[0, 1, 0], [1, -4, 1], [0, 1, 0]], mode)
end

function h = __mask(h, name : string)
    if isempty(h) || ndims(h) > 3 || !isreal(h) && !iscomplex(h)
        error(name, " needs a mask of numbers with one to three dimensions, but got a ", type(h), " of size ", size(h))
    endif
    h = __widened(h)
end

function [top, left, front] = __centre(h, center)
    top = shr(size(h, 0), 1)
    left = shr(size(h, 1), 1)
    front = shr(size(h, 2), 1)
    if isscalar(center) && size(h, 0) == 1
        left = int(center)
    elseif isscalar(center) && size(h, 1) == 1
        top = int(center)
    elseif numel(center) == 2 || numel(center) == 3
        top = int(center[0])
        left = int(center[1])
        if numel(center) == 3
            front = int(center[2])
        endif
    elseif !isempty(center)
        error("the centre of a mask is [row, column], but got ", center)
    endif
end

% The elements of a row or a column, laid along dimension d.
function y = __oriented(h, d : int)
    if !isscalar(h) && !isvector(h)
        error("the mask must be a row or a column, but has the size ", size(h))
    elseif d == 0
        y = reshape(h, numel(h), 1)
    elseif d == 1
        y = reshape(h, 1, numel(h))
    elseif d == 2
        y = reshape(h, 1, 1, numel(h))
    else
        error("a filter works along dimension 0, 1 or 2, not ", d)
    endif
end

% x with elements that can hold its products with those of other.
function y = __promoted(x, other)
    y = __widened(x)
    if iscomplex(other) && !iscomplex(x)
        y = complex(y)
    endif
end

% The M x N x K sums of h[q] * x[p + q + [top, left, front]].
function y = __correlation(x, h, top : int, left : int, front : int, M : int, N : int, K : int, mode : string)
    [P, Q, R] = size(h)
    % Three transforms cost about as much as 400 taps. They would spread a NaN over the whole result.
    by_fft = false
    if P * Q * R > 400 && M * N * K > 200
        by_fft = all(isfinite(x))
    endif
    if by_fft
        y = __valid_by_fft(__window(x, top, left, front, __fast_length(M + P - 1), __fast_length(N + Q - 1), K + R - 1, mode), h, M, N, K)
    else
        y = __direct_correlation(x, h, top, left, front, M, N, K, mode)
    endif
end

function y = __direct_correlation[T](x : cube[T], h, top : int, left : int, front : int, M : int, N : int, K : int, mode : string)
    at = __extended(x, mode)
    y = cube[T](M, N, K)
    for i = 0..M-1
        for j = 0..N-1
            for k = 0..K-1
                total : T = 0
                for p = 0..size(h, 0)-1
                    for q = 0..size(h, 1)-1
                        for r = 0..size(h, 2)-1
                            total += h[p, q, r] * at(i + p + top, j + q + left, k + r + front)
                        end
                    end
                end
                y[i, j, k] = total
            end
        end
    end
end

function y = __valid_correlation(x, h)
    y = __direct_correlation(x, h, 0, 0, 0, size(x, 0) - size(h, 0) + 1, size(x, 1) - size(h, 1) + 1, size(x, 2) - size(h, 2) + 1, "safe")
end

% The first M x N x K sums of the circular correlation.
function y = __valid_by_fft(x, h, M : int, N : int, K : int)
    mask = conj(__window(h, 0, 0, 0, size(x, 0), size(x, 1), size(h, 2) > 1 ? size(x, 2) : 1, "safe"))
    if size(h, 2) > 1
        y = ifft3(fft3(x) .* conj(fft3(mask)))
    elseif size(x, 0) == 1 || size(x, 1) == 1
        y = ifft1(fft1(x) .* conj(fft1(mask)))
    else
        y = ifft2(fft2(x) .* conj(fft2(mask)))
    endif
    if !iscomplex(x)
        y = real(y)
    endif
    y = y[0..M-1, 0..N-1, 0..K-1]
end

% The least number from n up that is a power of two times 1, 3, 5, 9 or 15.
function length : int = __fast_length(n : int)
    times = odd -> odd * nextpow2(int(ceil(n / odd)))
    length = max(min(min(nextpow2(n), times(3)), min(min(times(5), times(9)), times(15))), n)
end
