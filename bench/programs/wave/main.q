% A hundred leapfrog steps of the wave equation on a 600x700 membrane, written with shifted slices.

import "../harness.q"

function u = wave(start, steps)
    [M,N] = size(start)
    u = copy(start)
    before = copy(start)
    for step = 1..steps
        laplacian = u[0..M-3,1..N-2] + u[2..M-1,1..N-2] + u[1..M-2,0..N-3] + u[1..M-2,2..N-1] -
                    4*u[1..M-2,1..N-2]
        after = copy(u)
        after[1..M-2,1..N-2] = 2*u[1..M-2,1..N-2] - before[1..M-2,1..N-2] + 0.25*laplacian
        before = u
        u = after
    end
end

start = noise([600,700], 1) - 0.5
benchmark(() -> wave(start, 100))
