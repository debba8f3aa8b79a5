% The softmax of each row of a 6000x1000 matrix, a row slice at a time.

import "../harness.q"

function p = softmax(scores)
    p = zeros(size(scores))
    for i = 0..size(scores, 0)-1
        row = scores[i,:]
        e = exp(row - max(row))
        p[i,:] = e / sum(e)
    end
end

scores = 8 * noise([6000,1000], 1)
benchmark(() -> softmax(scores))
