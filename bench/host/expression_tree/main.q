% Builds and evaluates a formula that is held in nested lists.

import "../harness.q"

function tree = grow(depth, draw)
    if depth == 0
        tree = `"number", draw(10)'
    else
        tree = ``"add", "sub", "max"'[draw(3)], grow(depth - 1, draw), grow(depth - 1, draw)'
    endif
end

function y = evaluate(tree)
    match tree[0] with
    | "number" -> y = tree[1]
    | "add" -> y = evaluate(tree[1]) + evaluate(tree[2])
    | "sub" -> y = evaluate(tree[1]) - evaluate(tree[2])
    | "max" -> y = max(evaluate(tree[1]), evaluate(tree[2]))
    end
end

function total = work()
    tree = grow(13, random_source())
    total = 0
    for k = 1..8
        total += evaluate(tree)
    end
end

benchmark(work)
