% Levinson and Durbin's predictors of order 16 for 6,000 frames of 400 samples.

import "../harness.q"

function c = predictors(x, order, frames)
    c = zeros(frames, order + 1)
    for t = 0..frames-1
        w = x[t*160..t*160+399]
        r = zeros(order + 1)
        for k = 0..order
            r[k] = sum(w[0..399-k] .* w[k..399])
        end
        a = zeros(order + 1)
        a[0] = 1
        energy = r[0]
        for i = 1..order
            total = r[i]
            for j = 1..i-1
                total += a[j] * r[i-j]
            end
            reflection = -total / energy
            old = copy(a)
            for j = 1..i-1
                a[j] = old[j] + reflection * old[i-j]
            end
            a[i] = reflection
            energy *= 1 - reflection^2
        end
        c[t,:] = a
    end
end

x = noise([1000000], 1) - 0.5
benchmark(() -> predictors(x, 16, 6000))
