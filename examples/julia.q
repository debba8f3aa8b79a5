% A Julia set: the points z that stay near the origin when z = z^2 + c is repeated.
% Each constant c gives another shape. Try 0.285 0.01, or -0.4 0.6.
%
%     blazar run examples/julia.q [RE IM]

% Neighbouring pixels leave the loop at different times. Blazar still runs them side by side in
% SIMD lanes, and masks off the lanes that have finished.
function [] = __kernel__ paint(picture : cube, c : cscalar, limit : int, pos : ivec2)
    [M,N] = size(picture, 0..1)
    z = complex(pos[1] - N/2, M/2 - pos[0]) * (2.4 / M)
    steps = 0
    while steps < limit && abs(z) < 16
        z = z*z + c
        steps += 1
    end

    % Points that never escape stay black. For the others, the size of the last step tells how far
    % between two whole counts they are, which removes the bands from the colours.
    if steps < limit
        depth = log2(max(steps + 1 - log2(log2(abs(z))), 1))
        hue = 0.5 + 0.5 * cos(0.9 * depth + [3.0, 3.7, 4.4])
        picture[pos[0], pos[1], 0..2] = 255 * saturate(depth / 5) * hue
    endif
end

function [] = main(re : scalar = -0.8, im : scalar = 0.156)
    picture = zeros(720, 1080, 3)
    tic()
    parallel_do(size(picture, 0..1), picture, complex(re, im), 500, paint)
    toc("Painted")

    imshow(picture)
    title($"Julia set of {complex(re, im)}")
end
