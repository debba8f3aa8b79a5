% Averages nine 1000x1000 exposures, leaving out at each pixel those far from the mean.

import "../harness.q"

function y = stack(frames)
    y = zeros(size(frames,1), size(frames,2))
    for i = 0..size(frames,1)-1
        for j = 0..size(frames,2)-1
            v = frames[:,i,j]
            deviation = v - mean(v)
            kept = abs(deviation) < 1.5 * sqrt(mean(deviation .^ 2))
            y[i,j] = sum(v .* kept) / sum(kept)
        end
    end
end

frames = noise([9,1000,1000], 1)
benchmark(() -> stack(frames))
