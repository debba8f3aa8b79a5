% Tikhonov smoothing of a 512x512 image by 30 rounds of conjugate gradients on a 3x3 filter.

import "../harness.q"

function y = filter3x3(x : mat, h : mat)
    function [] = __kernel__ correlate(y : mat, x : mat'clamped, h : mat, pos : ivec2)
        total = 0.0
        for m = 0..size(h, 0)-1
            for n = 0..size(h, 1)-1
                total += h[m,n] * x[pos + [m-1,n-1]]
            end
        end
        y[pos] = total
    end

    y = zeros(size(x))
    parallel_do(size(x), y, x, h, correlate)
end

function x = conjugate_gradient(apply, b, rounds)
    x = zeros(size(b))
    r = b
    p = b
    rr = sum(r .* r)
    for k = 1..rounds
        q = apply(p)
        alpha = rr / sum(p .* q)
        x = x + alpha * p
        r = r - alpha * q
        previous = rr
        rr = sum(r .* r)
        p = r + (rr / previous) * p
    end
end

img = noise([512,512], 1) - 0.5
laplacian = [[-1,-2,-1], [-2,12,-2], [-1,-2,-1]]
benchmark(() -> conjugate_gradient(x -> x + 1.5 * filter3x3(x, laplacian), img, 30))
