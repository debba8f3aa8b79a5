% Differences and gradients

% Each element less the one before it along dimension d, so one fewer; by default along each row, or down a column.
function y = diff[T](x : cube[T], d : int = __running_dimension(x))
    __require_dimension(d)
    y = __differences(__widened(x), d)
end

function y = __differences[T](x : cube[T], d : int)
    if d > 2
        error("diff works along dimension 0, 1 or 2, not ", d)
    endif
    [down, across, deep] = __unit_step(d)
    y = cube[T](max(size(x, 0) - down, 0), max(size(x, 1) - across, 0), max(size(x, 2) - deep, 0))
    for i = 0..size(y, 0)-1
        for j = 0..size(y, 1)-1
            for k = 0..size(y, 2)-1
                y[i, j, k] = x[i + down, j + across, k + deep] - x[i, j, k]
            end
        end
    end
end

function [down : int, across : int, deep : int] = __unit_step(d : int)
    down = 0
    across = 0
    deep = 0
    if d == 0
        down = 1
    elseif d == 1
        across = 1
    elseif d == 2
        deep = 1
    endif
end

% The derivative along dimension d by central differences, and one-sided ones at the ends.
function y = gradient[T](x : cube[T], d : int = __running_dimension(x))
    __require_dimension(d)
    y = __central_differences(__widened(x), d)
end

function y = __central_differences[T](x : cube[T], d : int)
    [down, across, deep] = __unit_step(d)
    at = __extended(x, "clamped")
    y = cube[T](size(x))
    for i = 0..size(x, 0)-1
        for j = 0..size(x, 1)-1
            for k = 0..size(x, 2)-1
                place = down * i + across * j + deep * k
                weight = place > 0 && place < size(x, d) - 1 ? 0.5 : 1.0
                y[i, j, k] = weight * (at(i + down, j + across, k + deep) - at(i - down, j - across, k - deep))
            end
        end
    end
end

% The length of each pixel's Sobel gradient, and its angle in radians from the rows towards the bottom.
function [magnitude, direction] = imgradient(x : cube)
    down = sobel(x, 0)
    across = sobel(x, 1)
    magnitude = sqrt(down .^ 2 + across .^ 2)
    direction = atan2(down, across)
end

% The sum of all pixels above and left of each, itself included.
function y = integral_image[T](x : cube[T])
    y = cumsum(cumsum(x, 1), 0)
end
