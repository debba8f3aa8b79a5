% Counts which of 20,000 points lie near each of 1,000 lines through two of them, as RANSAC does.

import "../harness.q"

function support = consensus(x, y, trials)
    support = zeros(trials)
    for t = 0..trials-1
        p = mod(37*t, numel(x))
        q = mod(91*t + 5, numel(x))
        normal = [y[q] - y[p], x[p] - x[q]]
        offset = -(normal[0]*x[p] + normal[1]*y[p])
        support[t] = sum(abs(normal[0]*x + normal[1]*y + offset) < 1/32)
    end
end

x = noise([20000], 1)
y = noise([20000], 2)
benchmark(() -> consensus(x, y, 1000))
