% The most likely of 21 classes for each pixel of a 720x1280 image.

import "../harness.q"

function labels = classify(scores)
    [M,N,K] = size(scores)
    labels = mat[int](M, N)
    for i = 0..M-1
        for j = 0..N-1
            best = 0
            for k = 1..K-1
                if scores[i,j,k] > scores[i,j,best]
                    best = k
                endif
            end
            labels[i,j] = best
        end
    end
end

scores = noise([720,1280,21], 1)
benchmark(() -> classify(scores))
