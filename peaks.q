% The best rates of a device, which a profile holds its kernels against.

function [] = __kernel__ multiply_add(y : vec, x : vec, rounds : int, pos : int)
    chains = x[pos] + [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
    for round = 1..rounds
        chains = 0.5 * chains + 1
    end
    y[pos] = sum(chains)
end

function seconds = fastest(work)
    seconds = 1/0
    for attempt = 1..4
        tic()
        work()
        seconds = min(seconds, toc("") / 1000)
    end
end

% The arrays are far larger than a cache. A GPU needs more of everything to reach its best.
% Returning y keeps the work from being dropped.
function [bytes_per_second, flops_per_second, y] = peaks(is_gpu)
    scale = is_gpu ? 8 : 1
    bytes = 2^26 * scale
    scalar_bytes = 1 + 2.0^(-30) == 1 ? 4 : 8
    x = ones(bytes / scalar_bytes)
    y = zeros(size(x))
    bytes_per_second = 2.0 * bytes / fastest(() -> (y[:] = x))
    points = int(2^15 * scale^2)
    rounds = 1000
    flops_per_second = 24.0 * points * rounds / fastest(() -> parallel_do(points, y, x, rounds, multiply_add))
end
