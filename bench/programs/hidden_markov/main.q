% The forward recursion of an 8-state hidden Markov model over 300,000 symbols.

import "../harness.q"

function surprise = forward(transition, emission, symbols)
    surprise = zeros(numel(symbols))
    belief = ones(8) / 8
    for t = 0..numel(symbols)-1
        belief = (belief * transition) .* emission[symbols[t],:]
        likelihood = sum(belief)
        belief = belief / likelihood
        surprise[t] = -log(likelihood)
    end
end

transition = noise([8,8], 1) / 4
emission = noise([16,8], 2) / 8
symbols = floor(16 * noise([300000], 3))
benchmark(() -> forward(transition, emission, symbols))
