% The standard deviation of each pixel of a film of 100 frames of 400x500, with time as the first axis.

import "../harness.q"

function deviation = temporal_noise(film)
    [T,M,N] = size(film)
    deviation = zeros(M, N)
    for i = 0..M-1
        for j = 0..N-1
            average = 0.0
            for t = 0..T-1
                average += film[t,i,j] / T
            end
            spread = 0.0
            for t = 0..T-1
                spread += (film[t,i,j] - average)^2
            end
            deviation[i,j] = sqrt(spread / T)
        end
    end
end

film = noise([100,400,500], 1)
benchmark(() -> temporal_noise(film))
