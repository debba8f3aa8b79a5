% Makes records, and filters and updates them.

import "../harness.q"

function total = work(count)
    draw = random_source()
    records = cell(count)
    for k = 0..count-1
        r = object()
        r.name = "particle"
        r.area = draw(100)
        r.kind = draw(2) == 0 ? "round" : "long"
        r.visits = 0
        records[k] = r
    end
    total = 0
    for pass = 1..5
        for r = records
            if r.kind == "round" && r.area > 10 * pass
                r.visits += 1
                total += r.area * r.visits
            endif
        end
    end
end

benchmark(() -> work(20000))
