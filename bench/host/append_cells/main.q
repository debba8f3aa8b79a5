% Grows a list one item at a time.

import "../harness.q"

function total = work(count)
    draw = random_source()
    kept = cell(0)
    for k = 0..count-1
        if draw(4) != 0
            kept = horzcat(kept, `"image" + k')
        endif
    end
    total = 0
    for name = kept
        total += numel(name)
    end
end

benchmark(() -> work(20000))
