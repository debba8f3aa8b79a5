% Escape times, up to 64, of the Mandelbrot set.

import "../../programs/harness.q"

function [] = __kernel__ escape(counts : mat, n : int, pos : ivec2)
    c = complex(3.0 * pos[1] / n - 2, 3.0 * pos[0] / n - 1.5)
    z = complex(0.0, 0.0)
    count = 0
    while count < 64 && real(z)^2 + imag(z)^2 <= 4
        z = z*z + c
        count += 1
    end
    counts[pos] = count
end

function counts = mandelbrot(n)
    counts = uninit(n, n)
    parallel_do([n,n], counts, n, escape)
end

function [] = main(n : int)
    benchmark(() -> mandelbrot(n))
end
