% Random numbers

% Whole numbers from 0 to n-1, as scalars. n is at most 2^24, or any int with double precision.
function y = randi(n : int, ...dims)
    if n < 1 || n + 1.0 == n + 0.0 && n > 2 ^ 24
        error("randi needs an n from 1 to 2^24, but got ", n)
    endif
    y = min(floor(rand(...dims) * n), n - 1)
end

% The ints from 0 to n-1 in random order.
function y = randperm(n : int)
    y = ivec(n)
    coarse = rand(n)
    fine = rand(n)
    for i = 0..n-1
        % One single-precision number has too few digits to choose among millions.
        j = mod(shl(int(coarse[i] * 32768), 16) + int(fine[i] * 65536), i + 1)
        y[i] = y[j]
        y[j] = i
    end
end

% A Poisson count for each mean in x, as for photon noise. Above a mean of 30 it is a close approximation.
function y = randp(x)
    if any(x < 0)
        error("randp needs means that are not negative, but got ", min(x))
    endif
    if isscalar(x)
        y = __poisson(x, rand())
    else
        y = rand(size(x))
        for i = 0..numel(y)-1
            y[i] = __poisson(x[i], y[i])
        end
    endif
end

% The quantile u of the distribution: by adding up its terms, or by its expansion about the normal one.
function count = __poisson(rate : scalar, u : scalar)
    count = 0.0
    if rate <= 30
        term = exp(-rate)
        u -= term
        while u > 0 && (count < rate || term > 1e-9)
            count += 1
            term *= rate / count
            u -= term
        end
    else
        z = sqrt(2) * erfinv(max(2 * u - 1, -0.9999999))
        root = sqrt(rate)
        count = floor(rate + root * z + (z * z + 2) / 6 - (z * z + 2) * z / (72 * root))
        count = isfinite(rate) ? max(count, 0) : rate
    endif
end
