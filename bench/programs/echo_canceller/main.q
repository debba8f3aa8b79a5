% A normalised least-mean-squares filter of 128 taps, adapted over 100,000 samples.

import "../harness.q"

function residue = cancel(x, wanted, taps)
    w = zeros(taps)
    residue = zeros(numel(x))
    for n = taps..numel(x)-1
        u = x[n-taps+1..n]
        residue[n] = wanted[n] - sum(w .* u)
        w += 0.1 * residue[n] / (sum(u .^ 2) + 0.001) * u
    end
end

x = noise([100000], 1) - 0.5
wanted = noise([100000], 2) - 0.5
benchmark(() -> cancel(x, wanted, 128))
