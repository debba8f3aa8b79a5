% Motion search between two 720x1280 frames: a host loop cuts out 16x16 blocks and sums differences.

import "../harness.q"

function motion = match_blocks(before, after, side, reach)
    rows = int(size(before, 0) / side) - 2
    columns = int(size(before, 1) / side) - 2
    motion = zeros(rows, columns, 2)
    for m = 0..rows-1
        for n = 0..columns-1
            i = (m + 1) * side
            j = (n + 1) * side
            block = after[i..i+side-1, j..j+side-1]
            lowest = 1e30
            for dy = -reach..reach
                for dx = -reach..reach
                    cost = sum(abs(block - before[i+dy..i+dy+side-1, j+dx..j+dx+side-1]))
                    if cost < lowest
                        lowest = cost
                        motion[m,n,:] = [dy,dx]
                    endif
                end
            end
        end
    end
end

before = noise([720,1280], 1)
after = noise([720,1280], 2)
benchmark(() -> match_blocks(before, after, 16, 5))
