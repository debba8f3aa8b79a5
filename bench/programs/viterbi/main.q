% The best predecessor of each of 128 states in each of 2,000 frames.

import "../harness.q"

function back = viterbi(moves, scores)
    [T,S] = size(scores)
    best = zeros(T, S)
    back = zeros(T, S)
    best[0,:] = scores[0,:]
    for t = 1..T-1
        for j = 0..S-1
            top = -1.0
            from = 0
            for i = 0..S-1
                if best[t-1,i] + moves[i,j] > top
                    top = best[t-1,i] + moves[i,j]
                    from = i
                endif
            end
            best[t,j] = top + scores[t,j]
            back[t,j] = from
        end
    end
end

moves = noise([128,128], 1)
scores = noise([2000,128], 2)
benchmark(() -> viterbi(moves, scores))
