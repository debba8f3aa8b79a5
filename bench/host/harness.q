% Timing for the host benchmarks. harness.py does the same for their Python peers.

% Returns a function that gives a fixed sequence of pseudo-random ints below its argument.
function draw = random_source()
    state = object()
    state.seed = 1
    draw = n -> mod(state.seed = mod(75*state.seed + 74, 65537), n)
end

% Calls work once to warm up and five times more, then prints the number that it returns and its best time.
function [] = benchmark(work)
    result = work()
    best = 1/0
    for repetition = 1..5
        tic()
        result = work()
        best = min(best, toc(""))
    end
    print "checksum ", result
    print "seconds ", best / 1000
end
