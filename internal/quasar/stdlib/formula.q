% More mathematics, element by element

% sin(pi*x) / (pi*x), and 1 at 0.
function y = sinc(x)
    t = pi * x + 1e-20 * (x == 0)
    y = sin(t) ./ t
end
