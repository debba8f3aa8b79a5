% A 3x3 convolution layer with ReLU, from 16 channels to 32, on a 128x128 map.

import "../harness.q"

function y = layer(x, weights, outputs)
    [M,N,K] = size(x)
    y = zeros(M-2, N-2, outputs)
    for i = 0..M-3
        for j = 0..N-3
            for o = 0..outputs-1
                total = 0.0
                for m = 0..2
                    for n = 0..2
                        for c = 0..K-1
                            total += x[i+m, j+n, c] * weights[o, 3*m+n, c]
                        end
                    end
                end
                y[i,j,o] = max(total, 0)
            end
        end
    end
end

x = noise([128,128,16], 1) - 0.5
weights = noise([32,9,16], 2) - 0.5
benchmark(() -> layer(x, weights, 32))
