% Morphology
%
% Borders are clamped. A cube as the mask works on a volume.

% The least of x[p + q - center] over the points q where the mask is not zero, with clamped borders. The centre is floor(size(mask)/2) by default.
function y = imerode(x : cube, mask = ones(3, 3), center = [])
    y = __morphed(x, __mask(mask, "imerode"), center, 1, 1 / 0, __lesser)
end

% The greatest of the same points as for imerode.
function y = imdilate(x : cube, mask = ones(3, 3), center = [])
    y = __morphed(x, __mask(mask, "imdilate"), center, 1, -1 / 0, __greater)
end

% Erodes, and dilates with the reflected mask. That removes bright details smaller than the mask.
function y = imopen(x : cube, mask = ones(3, 3), center = [])
    y = __morphed(imerode(x, mask, center), __widened(mask), center, -1, -1 / 0, __greater)
end

% Dilates with the reflected mask, and erodes. That fills dark details smaller than the mask.
function y = imclose(x : cube, mask = ones(3, 3), center = [])
    y = imerode(__morphed(x, __mask(mask, "imclose"), center, -1, -1 / 0, __greater), mask, center)
end

% The image less its opening: the small bright details.
function y = imtophat(x : cube, mask = ones(3, 3))
    y = x - imopen(x, mask)
end

% The closing less the image: the small dark details.
function y = imbothat(x : cube, mask = ones(3, 3))
    y = imclose(x, mask) - x
end

% A mask with ones within a distance r of its centre.
function y = disk(r : scalar)
    n = __radius(floor(r))
    y = zeros(2 * n + 1, 2 * n + 1)
    for i = -n..n
        for j = -n..n
            y[i + n, j + n] = i * i + j * j <= r * r
        end
    end
end

% These skip a NaN in x, as min and max do.
function y = __lesser(best, x)
    y = x < best ? x : best
end

function y = __greater(best, x)
    y = x > best ? x : best
end

% way is -1 to reflect the mask. A large full one is taken a dimension at a time.
function y = __morphed(x, mask, center, way : int, start : scalar, pick)
    [top, left, front] = __centre(mask, center)
    [P, Q, R] = size(mask)
    if way < 0
        mask = flip(flip(flip(mask, 0), 1), 2)
        [top, left, front] = __opposite(top, left, front, P, Q, R)
    endif
    if P * Q > 25 && all(mask)
        y = __picked_along(__picked_along(x, 0, top, P, start, pick), 1, left, Q, start, pick)
        if R > 1 || front != 0
            y = __picked_along(y, 2, front, R, start, pick)
        endif
    else
        y = __picked(x, mask, top, left, front, start, pick)
    endif
end

function y = __picked_along(x, d : int, before : int, length : int, start : scalar, pick)
    [down, across, deep] = __unit_step(d)
    if __is_long(length, x, d)
        y = __long_windows(x, d, before, length, "clamped", start, pick)
    else
        y = __picked(x, __oriented(ones(length), d), before * down, before * across, before * deep, start, pick)
    endif
end

function [top, left, front] = __opposite(i : int, j : int, k : int, P : int, Q : int, R : int)
    top = P - 1 - i
    left = Q - 1 - j
    front = R - 1 - k
end

function y = __picked(x, mask, top : int, left : int, front : int, start : scalar, pick)
    at = __extended(x, "clamped")
    y = zeros(size(x))
    for i = 0..size(x, 0)-1
        for j = 0..size(x, 1)-1
            for k = 0..size(x, 2)-1
                best = start
                for p = 0..size(mask, 0)-1
                    for q = 0..size(mask, 1)-1
                        for r = 0..size(mask, 2)-1
                            if mask[p, q, r] != 0
                                best = pick(best, at(i + p - top, j + q - left, k + r - front))
                            endif
                        end
                    end
                end
                y[i, j, k] = best
            end
        end
    end
end

% The Euclidean distance from each element of an image or a volume to the nearest that is not zero; 1/0 if there is none.
function y = bwdist[T](x : cube[T])
    [M, N, K] = size(x)
    y = ifelse(x != 0, 0.0, 1 / 0)
    for i = 1..M-1
        for j = 0..N-1
            for k = 0..K-1
                y[i, j, k] = __lesser(y[i, j, k], y[i - 1, j, k] + 1)
            end
        end
    end
    for back = 2..M
        for j = 0..N-1
            for k = 0..K-1
                y[M - back, j, k] = __lesser(y[M - back, j, k], y[M - back + 1, j, k] + 1)
            end
        end
    end
    y = __lower_envelopes(y .^ 2)
    if K > 1
        y = shuffledims(__lower_envelopes(shuffledims(y, [0, 2, 1])), [0, 2, 1])
    endif
    y = sqrt(y)
end

% The least of x[i, q, k] + (j - q)^2 over all q, by the method of Felzenszwalb and Huttenlocher.
function y = __lower_envelopes(x)
    [M, N, K] = size(x)
    y = zeros(M, N, K)
    for i = 0..M-1
        % Parabola number n has its apex at apex[n], and is the lowest from start[n] on.
        apex = ivec(N)
        start = zeros(N + 1)
        for k = 0..K-1
            n = -1
            for q = 0..N-1
                if x[i, q, k] < 1 / 0
                    crossing = -1 / 0
                    while n >= 0
                        p = apex[n]
                        crossing = 0.5 * ((x[i, q, k] - x[i, p, k]) / (q - p) + (q + p))
                        if crossing > start[n]
                            break
                        endif
                        n -= 1
                    end
                    n += 1
                    apex[n] = q
                    start[n] = crossing
                endif
            end
            for back = 1..N
                j = N - back
                while n > 0 && start[n] > j
                    n -= 1
                end
                y[i, j, k] = n < 0 ? 1 / 0 : x[i, apex[n], k] + float(j - apex[n]) ^ 2
            end
        end
    end
end
