% Resizing, interpolation and warps

% Resizes each channel by a factor, to ceil(factor*size), or to [rows, columns], with pixel centres aligned. The method is "nearest", "bilinear", "bicubic", "lanczos" or "box". To antialias is to widen the filter when shrinking, as the last three do by default.
function y = imresize[T](x : cube[T], factor, method : string = "bilinear", antialias = __antialiases(method))
    [M, N] = size(x, 0..1)
    [rows, columns] = __new_size(M, N, factor)
    if isempty(x) && rows * columns > 0
        error("imresize cannot enlarge an empty image")
    endif
    values = __widened(x)
    if method == "nearest"
        y = __nearest_resized(values, rows, columns)
    else
        [top, down] = __resampling(M, rows, method, antialias)
        [left, across] = __resampling(N, columns, method, antialias)
        % The pass along rows gathers, so it gets the smaller image.
        if rows <= M
            y = __resampled_rows(__resampled_columns(values, top, down), left, across)
        else
            y = __resampled_columns(__resampled_rows(values, left, across), top, down)
        endif
    endif
end

function widens = __antialiases(method : string)
    widens = method != "bilinear"
end

function [rows : int, columns : int] = __new_size(M : int, N : int, factor)
    if numel(factor) > 3 || isempty(factor) || !(min(factor) > 0)
        error("imresize needs a positive factor or [rows, columns], but got ", factor)
    elseif numel(factor) == 1
        % A factor such as 0.1 is a little more than it says.
        rows = ceil(min(factor) * M * (1 - 3e-7))
        columns = ceil(min(factor) * N * (1 - 3e-7))
    else
        rows = factor[0]
        columns = factor[1]
    endif
end

function y = __nearest_resized[T](x : cube[T], rows : int, columns : int)
    [M, N, K] = size(x)
    y = cube[T](rows, columns, K)
    for i = 0..rows-1
        for j = 0..columns-1
            for k = 0..K-1
                y[i, j, k] = x[clamp(int((i + 0.5) * M / rows), M - 1), clamp(int((j + 0.5) * N / columns), N - 1), k]
            end
        end
    end
end

% The weight of a sample at distance t, and the distance from which it is 0.
function [weight, reach] = __interpolation(method : string)
    match method with
    | "box" ->
        weight = t -> float(t > -0.5 && t <= 0.5)
        reach = 0.5
    | "bilinear" ->
        weight = t -> max(1 - abs(t), 0)
        reach = 1.0
    | "bicubic" ->
        weight = t -> __cubic(abs(t))
        reach = 2.0
    | "lanczos" ->
        weight = t -> abs(t) < 3 ? sinc(t) * sinc(t / 3) : 0.0
        reach = 3.0
    | _ -> error("there is no method """, method, """; the methods are nearest, bilinear, bicubic, lanczos and box")
    end
end

% Keys's cubic, with a = -0.5.
function w = __cubic(t : scalar)
    w = t < 1 ? (1.5 * t - 2.5) * t * t + 1 : t < 2 ? ((2.5 - 0.5 * t) * t - 4) * t + 2 : 0.0
end

% New sample j is the sum of weights[t, j] times old sample first[j] + t. Samples outside have no weight.
function [first, weights] = __resampling(old : int, count : int, method : string, antialias)
    [weight, reach] = __interpolation(method)
    width = antialias ? max(old / max(count, 1), 1) : 1.0
    taps = min(int(ceil(2 * reach * width)), old)
    first = ivec(count)
    weights = zeros(taps, count)
    for j = 0..count-1
        centre = (j + 0.5) * old / count - 0.5
        start = clamp(int(floor(centre - reach * width)) + 1, old - taps)
        first[j] = start
        total = 0.0
        for t = 0..taps-1
            weights[t, j] = weight((start + t - centre) / width)
            total += weights[t, j]
        end
        for t = 0..taps-1
            weights[t, j] /= total
        end
    end
end

function y = __resampled_columns[T](x : cube[T], first, weights)
    [M, N, K] = size(x)
    y = cube[T](numel(first), N, K)
    for i = 0..numel(first)-1
        top = first[i]
        for j = 0..N-1
            for k = 0..K-1
                total : T = 0
                for t = 0..size(weights, 0)-1
                    total += weights[t, i] * x[clamp(top + t, M - 1), j, k]
                end
                y[i, j, k] = total
            end
        end
    end
end

function y = __resampled_rows[T](x : cube[T], first, weights)
    [M, N, K] = size(x)
    y = cube[T](M, numel(first), K)
    for i = 0..M-1
        for j = 0..numel(first)-1
            left = first[j]
            for k = 0..K-1
                total : T = 0
                for t = 0..size(weights, 0)-1
                    total += weights[t, j] * x[i, clamp(left + t, N - 1), k]
                end
                y[i, j, k] = total
            end
        end
    end
end
