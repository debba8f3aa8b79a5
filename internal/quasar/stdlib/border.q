% Borders and padding
%
% A mode says what lies outside an array: "safe" (zeros), "clamped", "circular" and "mirror" as for a
% variable, "symmetric" (-1 gives 0, N gives N-1) and "reflect" (-1 gives 1, N gives N-2).

% Adds counts[d] elements at both ends of dimension d; one number pads rows and columns. The mode is "safe" (zeros), "clamped", "circular", "mirror", "symmetric" (the edge repeats) or "reflect" (it does not), here and in every function with a mode.
function y = padarray[T](x : cube[T], counts, mode : string = "safe")
    [rows, columns, deep] = __per_dimension(counts, "padarray")
    if min(min(rows, columns), deep) < 0
        error("padarray needs counts that are not negative, but got ", counts)
    elseif max(max(rows, columns), deep) > 1000000000
        error("padarray cannot make an array that large, with the counts ", counts)
    endif
    [M, N, K] = size(x)
    y = __window(x, -int(rows), -int(columns), -int(deep), M + 2 * int(rows), N + 2 * int(columns), K + 2 * int(deep), mode)
end

% Adds ny rows above and below x, and nx columns left and right.
function y = bound_extension[T](x : cube[T], ny : int, nx : int, mode : string = "mirror")
    y = padarray(x, [ny, nx], mode)
end

% The block of size M x N x K that starts at [top, left, front], which may reach outside x.
function y = __window[T](x : cube[T], top : int, left : int, front : int, M : int, N : int, K : int, mode : string)
    at = __extended(x, mode)
    if mode != "safe" && numel(x) == 0 && min(min(M, N), K) > 0
        error("the array is empty, so there is nothing to repeat at its border")
    endif
    y = cube[T](M, N, K)
    for i = 0..M-1
        for j = 0..N-1
            for k = 0..K-1
                y[i, j, k] = at(i + top, j + left, k + front)
            end
        end
    end
end

% A function that reads x at any coordinates.
function at = __extended[T](x : cube[T], mode : string)
    [M, N, K] = size(x)
    match mode with
    | "safe" ->
        zero_outside : cube[T]'safe = x
        at = (i, j, k) -> zero_outside[i, j, k]
    | "clamped" -> at = (i, j, k) -> x[clamp(i, M - 1), clamp(j, N - 1), clamp(k, K - 1)]
    | "circular" -> at = (i, j, k) -> x[periodize(i, M), periodize(j, N), periodize(k, K)]
    | "mirror" -> at = (i, j, k) -> x[mirror_ext(i, M), mirror_ext(j, N), mirror_ext(k, K)]
    | "symmetric" -> at = (i, j, k) -> x[__symmetric(i, M), __symmetric(j, N), __symmetric(k, K)]
    | "reflect" -> at = (i, j, k) -> x[__reflected(i, M), __reflected(j, N), __reflected(k, K)]
    | _ -> error("there is no mode """, mode, """; the modes are safe, clamped, circular, mirror, symmetric and reflect")
    end
end

function j = __symmetric(i : int, N : int)
    j = mirror_ext(i < 0 ? -1 - i : i, N)
end

function j = __reflected(i : int, N : int)
    period = max(2 * N - 2, 1)
    wrapped = periodize(i, period)
    j = clamp(wrapped < N ? wrapped : period - wrapped, N - 1)
end

% Reads a setting that is one number for rows and columns, or one for each of two or three dimensions.
function [rows, columns, deep] = __per_dimension(setting, name : string)
    if isscalar(setting)
        [rows, columns, deep] = [setting, setting, 0]
    elseif numel(setting) == 2
        [rows, columns, deep] = [setting[0], setting[1], 0]
    elseif numel(setting) == 3
        [rows, columns, deep] = [setting[0], setting[1], setting[2]]
    else
        error(name, " needs one number, or one for each of two or three dimensions, but got ", numel(setting))
    endif
end
