% Inputs, timing and checksums for the benchmarks. harness.h does the same for their C peers.

% An array of pseudo-random multiples of 1/1024 in [0,1). Unlike rand, C can reproduce it exactly.
function x = noise(dims, seed : int)
    count = int(prod(dims))
    x = zeros(count)
    for k = 0..count-1
        a = mod(k + 10007*seed, 32749)
        b = mod(k + 10007*seed, 32719)
        h = mod(a*b + 7919*a, 46337)
        x[k] = mod(mod(h*h + b, 46327), 1024) / 1024
    end
    x = reshape(x, dims)
end

% The weights have zero mean and no pattern, so a few misplaced elements change the sum visibly.
function total = checksum(x)
    count = numel(x)
    total = sum(reshape(float(x), [count]) .* (noise([count], 0) - noise([count], 9)))
end

% Calls work once to warm up and five times more, then prints the checksum of the real array that
% it returns and its best time.
function [] = benchmark(work)
    result = work()
    best = 1/0
    for repetition = 1..5
        tic()
        result = work()
        best = min(best, toc(""))
    end
    print "checksum ", checksum(result)
    print "seconds ", best / 1000
end
