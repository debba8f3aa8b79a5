% The histogram of the local binary patterns of a 2000x2000 image.

import "../harness.q"

function counts = patterns(x)
    counts = zeros(256)
    down = [-1,-1,-1,0,1,1,1,0]
    across = [-1,0,1,1,1,0,-1,-1]
    for i = 1..size(x,0)-2
        for j = 1..size(x,1)-2
            code = 0
            for k = 0..7
                if x[i+down[k], j+across[k]] >= x[i,j]
                    code += 2^k
                endif
            end
            counts[code] += 1
        end
    end
end

img = noise([2000,2000], 1)
benchmark(() -> patterns(img))
