% Resizing, interpolation and warps
%
% A warp asks where each pixel of the result comes from. Coordinates are [row, column].

% The values y, given at the ascending places x, interpolated linearly at the places q. Beyond the ends they are constant.
function v = interp1(x : mat, y : mat, q)
    if numel(x) != numel(y) || isempty(x)
        error("interp1 needs as many places as values, and at least one, but got ", numel(x), " and ", numel(y))
    endif
    rounds = __halvings(numel(x))
    if isscalar(q)
        v = __interpolated(x, y, q, rounds)
    else
        v = zeros(size(q))
        for i = 0..numel(q)-1
            v[i] = __interpolated(x, y, q[i], rounds)
        end
    endif
end

function v = __interpolated(x, y, q : scalar, rounds : int)
    below = __count_below(x, q, rounds)
    left = clamp(below - 1, numel(x) - 1)
    right = clamp(below, numel(x) - 1)
    v = x[right] == q || left == right && !isnan(q) ? y[right] : lerp(y[left], y[right], (q - x[left]) / (x[right] - x[left]))
end

% Each channel of x at the fractional rows and columns in two mats of one size. The method is "nearest", "bilinear" or "bicubic", here and in the warps.
function y = interp2[T](x : cube[T], rows : mat, columns : mat, method : string = "bilinear", mode : string = "safe")
    __require_same_size(rows, columns)
    y = __warped(__widened(x), size(rows, 0), size(rows, 1), (i, j) -> rows[i, j], (i, j) -> columns[i, j], method, mode)
end

% A volume at the fractional coordinates in three arrays of one size, interpolated linearly.
function y = interp3(x : cube, rows : cube, columns : cube, slices : cube, mode : string = "safe")
    __require_same_size(rows, columns)
    __require_same_size(rows, slices)
    plane = __sampler(x, "bilinear", mode)
    y = zeros(size(rows))
    for n = 0..numel(y)-1
        k = int(floor(slices[n]))
        y[n] = lerp(plane(rows[n], columns[n], k), plane(rows[n], columns[n], k + 1), frac(slices[n]))
    end
end

% Pixel [i, j] of the result comes from A * transpose([i, j, 1]), for a mat A of 2 x 3. dims is the size of the result.
function y = warp_affine[T](x : cube[T], A : mat, dims = size(x), method : string = "bilinear", mode : string = "safe")
    if size(A, 0) < 2 || size(A, 0) > 3 || size(A, 1) != 3
        error("warp_affine needs a mat of 2 x 3, but got the size ", size(A))
    endif
    y = __warped(__widened(x), dims[0], dims[1], __linear_form(A, 0), __linear_form(A, 1), method, mode)
end

% As warp_affine, for a homography H of 3 x 3: the third element of the product divides the other two.
function y = warp_perspective[T](x : cube[T], H : mat, dims = size(x), method : string = "bilinear", mode : string = "safe")
    if size(H, 0) != 3 || size(H, 1) != 3
        error("warp_perspective needs a mat of 3 x 3, but got the size ", size(H))
    endif
    row = __linear_form(H, 0)
    column = __linear_form(H, 1)
    depth = __linear_form(H, 2)
    y = __warped(__widened(x), dims[0], dims[1], (i, j) -> row(i, j) / depth(i, j), (i, j) -> column(i, j) / depth(i, j), method, mode)
end

function f = __linear_form(A, row : int)
    [a, b, c] = A[row, 0..2]
    f = (i, j) -> a * i + c + b * j
end

% Pixel [i, j] of the result comes from [i + flow[i, j, 0], j + flow[i, j, 1]].
function y = warp_flow[T](x : cube[T], flow : cube, method : string = "bilinear", mode : string = "safe")
    if size(flow, 2) != 2
        error("warp_flow needs a flow with two channels, but got the size ", size(flow))
    endif
    y = __warped(__widened(x), size(flow, 0), size(flow, 1), (i, j) -> i + flow[i, j, 0], (i, j) -> j + flow[i, j, 1], method, mode)
end

% Moves an image down and right by shift, [rows, columns], which may have fractions.
function y = imtranslate[T](x : cube[T], shift : vec2, method : string = "bilinear", mode : string = "safe")
    [down, across] = shift
    y = __warped(__widened(x), size(x, 0), size(x, 1), (i, j) -> i - down, (i, j) -> j - across, method, mode)
end

% Turns an image anticlockwise about its centre. The box is "loose", which holds all of it, or "crop", the size of x.
function y = imrotate[T](x : cube[T], degrees : scalar, method : string = "bilinear", box : string = "loose", mode : string = "safe")
    [M, N] = size(x, 0..1)
    % Quarter turns are exact.
    c = mod(degrees, 90) == 0 ? round(cos(deg2rad(degrees))) : cos(deg2rad(degrees))
    s = mod(degrees, 90) == 0 ? round(sin(deg2rad(degrees))) : sin(deg2rad(degrees))
    if box == "loose"
        rows = int(round(abs(c) * M + abs(s) * N))
        columns = int(round(abs(s) * M + abs(c) * N))
    elseif box == "crop"
        rows = M
        columns = N
    else
        error("there is no box """, box, """; the boxes are loose and crop")
    endif
    down = 0.5 * (M - 1 - c * (rows - 1) - s * (columns - 1))
    across = 0.5 * (N - 1 + s * (rows - 1) - c * (columns - 1))
    y = warp_affine(x, [[c, s, down], [-s, c, across]], [rows, columns], method, mode)
end

function y = __warped[T](x : cube[T], M : int, N : int, row, column, method : string, mode : string)
    sample = __sampler(x, method, mode)
    y = cube[T](M, N, size(x, 2))
    for i = 0..M-1
        for j = 0..N-1
            for k = 0..size(x, 2)-1
                y[i, j, k] = sample(row(i, j), column(i, j), k)
            end
        end
    end
end

% A function that reads channel k of x at a fractional row and column.
function sample = __sampler(x, method : string, mode : string)
    at = __extended(x, mode)
    if method == "nearest"
        sample = (r, c, k) -> at(int(floor(r + 0.5)), int(floor(c + 0.5)), k)
    else
        match method with
        | "bilinear" -> between = __two_taps
        | "bicubic" -> between = __four_taps
        | _ -> error("there is no method """, method, """; the methods are nearest, bilinear and bicubic")
        end
        sample = (r, c, k) -> between(r, i -> between(c, j -> at(i, j, k)))
    endif
end

function y = __two_taps(place : scalar, read)
    n = int(floor(place))
    y = lerp(read(n), read(n + 1), frac(place))
end

% The weights are those of __cubic.
function y = __four_taps(place : scalar, read)
    n = int(floor(place))
    t = frac(place)
    u = 1 - t
    y = u * (1 + t - 1.5 * t * t) * read(n) + t * (1 + u - 1.5 * u * u) * read(n + 1) - 0.5 * t * u * (u * read(n - 1) + t * read(n + 2))
end
