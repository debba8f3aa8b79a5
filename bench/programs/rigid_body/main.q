% precision: double
% 200,000 Runge-Kutta steps of a tumbling rigid body, whose state is a vector of three.

import "../harness.q"

function path = integrate(f, start, h, steps)
    path = zeros(steps, numel(start))
    w = start
    for step = 0..steps-1
        k1 = f(w)
        k2 = f(w + h/2 * k1)
        k3 = f(w + h/2 * k2)
        k4 = f(w + h * k3)
        w = w + h/6 * (k1 + 2*k2 + 2*k3 + k4)
        path[step,:] = w
    end
end

euler = w -> [w[1]*w[2], -w[0]*w[2], -0.51*w[0]*w[1]]
benchmark(() -> integrate(euler, [0.0, 1.0, 1.0], 0.01, 200000))
