% The softmax of each row of 1024 scores.

import "../../programs/harness.q"

function p = softmax(scores)
    p = zeros(size(scores))
    for i = 0..size(scores, 0)-1
        row = scores[i,:]
        e = exp(row - max(row))
        p[i,:] = e / sum(e)
    end
end

function [] = main(n : int)
    scores = 8 * noise([n * n / 1024, 1024], 1)
    benchmark(() -> softmax(scores))
end
