% Inputs, digests and timing for the cases. harness.py does the same in Python.

% An array of pseudo-random odd multiples of 1/8192 in (0, 1), which every precision holds exactly.
function x = noise(dims, seed : int)
    x = zeros(dims)
    for i = 0..numel(x)-1
        h = (i + 7919 * seed) * 73244475
        h = xor(h, and(shr(h, 15), 131071)) * 73244475
        h = xor(h, and(shr(h, 13), 524287)) * 73244475
        x[i] = (and(shr(h, 20), 4095) + 0.5) / 4096
    end
end

% Two sums with weights of zero mean and no pattern, so that a few wrong or misplaced elements show.
function sums = digest(r)
    flat = reshape(real(r) + 2.0 * imag(r), numel(r))
    sums = [dotprod(flat, noise(numel(r), 101) - 0.5), dotprod(flat, noise(numel(r), 102) - 0.5)]
end

% Fails unless r has a size, and a digest within a share of its norm. The share allows at least for rounding.
function [] = expect(r, dims, sums, magnitude, share = 0)
    share = max(share, 1 + 1e-9 == 1 ? 2e-5 : 1e-11)
    assert(numel(size(r)) == numel(dims) && all(size(r) == dims), "the size is ", size(r))
    assert(abs(digest(r) - sums) <= share * magnitude, "the digest is ", digest(r))
end

function y = element(r, position : int)
    if isscalar(r)
        y = real(r)
    elseif !isreal(r) && !iscomplex(r)
        y = r[position][position]
    else
        y = real(r[position])
    endif
end

% The least seconds that a call takes. batch(n) makes n calls. Batches go on until four have gained little.
function best = seconds_per_call(batch)
    best = 1 / 0
    [calls, steady, batches] = [1, 0, 0]
    while steady < 4 && (best < 0.02 || batches < 3)
        tic()
        batch(calls)
        each = toc("") / 1000 / calls
        steady = each < 0.9 * best ? 0 : steady + 1
        best = min(best, each)
        calls = clamp(floor(0.005 / best), 1, 1e6)
        batches += 1
    end
end
