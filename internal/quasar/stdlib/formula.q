% Mathematics, element by element

% sin(pi*x) / (pi*x), and 1 at 0.
function y = sinc(x)
    t = pi * x + 1e-20 * (x == 0)
    y = sin(t) ./ t
end

% Degrees as radians.
function y = deg2rad(x)
    y = x * (pi / 180)
end

% Radians as degrees.
function y = rad2deg(x)
    y = x * (180 / pi)
end

% Maps the least element to lo and the greatest to hi, linearly. A constant array gives lo.
function y = rescale(x, lo : scalar = 0, hi : scalar = 1)
    least = float(min(x))
    spread = max(x) - least
    y = (x - least) * (spread > 0 ? (hi - lo) / spread : 0.0) + lo
end

% The polynomial with the coefficients p, highest power first, at each element of x.
function y = polyval(p, x)
    if isscalar(x)
        y = 0.0 * x
        for t = 0..numel(p)-1
            y = y * x + p[t]
        end
    else
        y = __polynomial(p, __promoted(x, p))
    endif
end

function y = __polynomial[T](p, x : cube{:}[T])
    y = cube[T](size(x))
    for i = 0..numel(x)-1
        total : T = 0
        for t = 0..numel(p)-1
            total = total * x[i] + p[t]
        end
        y[i] = total
    end
end
