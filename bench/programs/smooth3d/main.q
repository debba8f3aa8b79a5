% Mean of the 3x3x3 neighbours that lie inside a 100x120x140 volume, with hand-written bounds tests.

import "../harness.q"

function y = smooth(x)
    [L,M,N] = size(x)
    y = zeros(L, M, N)
    for i = 0..L-1
        for j = 0..M-1
            for k = 0..N-1
                total = 0
                count = 0
                for a = i-1..i+1
                    for b = j-1..j+1
                        for c = k-1..k+1
                            if a >= 0 && a < L && b >= 0 && b < M && c >= 0 && c < N
                                total += x[a,b,c]
                                count += 1
                            endif
                        end
                    end
                end
                y[i,j,k] = total / count
            end
        end
    end
end

volume = noise([100,120,140], 1) - 0.5
benchmark(() -> smooth(volume))
