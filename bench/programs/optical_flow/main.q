% 20 rounds of Horn and Schunck's optical flow on 480x640 pixels, in whole-array expressions.

import "../harness.q"

function y = around(x)
    [M,N] = size(x)
    y = zeros(M, N)
    y[1..M-2,1..N-2] = (x[0..M-3,1..N-2] + x[2..M-1,1..N-2] + x[1..M-2,0..N-3] + x[1..M-2,2..N-1]) / 4
end

function u = flow(ix, iy, it, rounds)
    u = zeros(size(ix))
    v = zeros(size(ix))
    for k = 1..rounds
        mu = around(u)
        mv = around(v)
        step = (ix .* mu + iy .* mv + it) ./ (0.5 + ix .^ 2 + iy .^ 2)
        u = mu - ix .* step
        v = mv - iy .* step
    end
end

ix = noise([480,640], 1) - 0.5
iy = noise([480,640], 2) - 0.5
it = noise([480,640], 3) - 0.5
benchmark(() -> flow(ix, iy, it, 20))
