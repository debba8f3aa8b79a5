% Composes chains of closures and calls them.

import "../harness.q"

compose = (f, g) -> x -> g(f(x))
shift = by -> x -> x + by
wrap = limit -> x -> mod(3*x, limit)

function total = work(count)
    draw = random_source()
    total = 0
    for k = 1..count
        chain = shift(k)
        for stage = 0..draw(8)
            chain = compose(chain, draw(2) == 0 ? shift(stage) : wrap(101))
        end
        for x = 0..4
            total += chain(x)
        end
    end
end

benchmark(() -> work(5000))
