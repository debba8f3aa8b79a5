% A failure is not hidden by a later iteration that never ends.
function [] = __kernel__ search(y : vec, pos : int)
    assert(pos != 3, "three")    % error: three
    while pos > 600 && y[pos] >= 0
        y[pos] = 1 - y[pos]
    end
end
parallel_do(700, zeros(700), search)
