% precision: double
% Literals, constants and printing
tiny = 1e-300
assert(tiny > 0 && 1e300 < 1/0 && 0.1 + 0.2 != 0.3 && pi == 3.141592653589793 && 4294967297 - 4294967296 == 1 && imag(0.1i) == 0.1)
assert(maxvalue(scalar) > 1e308 && minvalue(scalar) < 3e-308 && [16777217, 1][0] == 16777217 && (0..0.1..1)[3] == 3 * 0.1)
print pi, " ", 1e-20, " ", [1/3], " ", $"{2/3}"     % prints: 3.14159265358979 1E-20 [ 0.333333333333333] 0.666666666666667
print sprintf("%.17f %g %d", 0.1, 1e-300, 2^40)     % prints: 0.10000000000000001 1e-300 1099511627776
---
% precision: double
% Each element-wise function, on numbers, on arrays and in a kernel
near = (a, b) -> max(abs(a - b)) <= 1e-14 * max(abs(b))
function y = __device__ round_trips(x)
    y = [log(exp(x)), log2(exp2(x)), log10(10^x), asin(sin(x)), acos(cos(x)), atan(tan(x)), asinh(sinh(x)), acosh(cosh(x)),
         atanh(tanh(x)), erfinv(erf(x)), erfcinv(erfc(x)), sqrt(x)^2, 1 / rsqrt(x)^2, pow(x^3.5, 1/3.5), gamma(x + 1) / gamma(x),
         exp(lgamma(x + 1) - lgamma(x)), atan2(sin(x), cos(x)), angle(exp(complex(0, x))), abs(x * (0.6 + 0.8i)), frac(x + 2),
         mod(x + 6, 3), lerp(0, 2*x, 0.5), saturate(x), clamp(x, 1), float(x), periodize(x - 5, 5), real(sqrt(complex(x^2)))]
end
x = 0.7 + 1e-12
y = zeros(300, 27)
parallel_do(300, __kernel__ (pos : int) -> y[pos, :] = round_trips(x))
assert(near(round_trips(x), x) && near(y, x) && near(log(exp(x * ones(300))), x))
assert(factorial(20) == 2432902008176640000 && floor(2^40 + 0.5) == 2^40 && round(2^40 + 0.5) == 2^40 + 1 && nextpow2(2^40 + 1) == 2^41)
---
% precision: double
% Arrays, sums and transforms keep a part in 10^12.
near = (a, b) -> max(abs(a - b)) <= 1e-13 * max(abs(b))
fine = 1 + 1e-12
A = fine * ones(20, 20)
kept = `zeros(3) + fine, uninit(1) + fine, mat(2, 2) + fine, eye(1) * fine, linspace(fine, fine, 3), copy(A), transpose(A),
    repmat(A, [1, 2]), circshift(A, [1, 1]), horzcat(A, A), diag(A), sum(A) / 400, sum(A, 0) / 20, mean(A), mean(A, 1), max(A), min(A),
    cumsum(A)[:, 19] / 20, prod([fine, 1]), dotprod(A[0, :], ones(20)) / 20, A * eye(20), median(A), sort(A[0, :]), norm([fine, 0]),
    real(ifft2(fft2(A))), real(ifft1(fft1(A[0, 0..16]))), cell2mat(mat2cell(A)), cast(fine, scalar), real(czeros(1) + fine), trace(A) / 20,
    det([[fine, 0], [0, 1]]), 1 ./ diag(inv(fine * eye(3))), imfilter(A, ones(3, 3) / 9, [1, 1], "mirror"), imresize(A, 2, "bilinear"),
    gaussian_filter(A, 1, 0, "mirror"), immedfilt(A, 1), imerode(A, ones(3, 3), [1, 1]), eval("1 + 1e-12")'
for k = 0..numel(kept)-1
    assert(near(kept[k], fine), "item " + k)
end
[U, S, V] = svd(A + eye(20))
assert(near(U * S * transpose(V), A + eye(20)) && near(std([0, 2 * fine]), sqrt(2) * fine))
draws = `rand(300), randn(300)'
for v = draws; assert(any(frac(v * 2^30) != 0 && abs(v) > 0.5)); end
---
% precision: double
% Fields, outputs and shared memory
type sample : class
    x : scalar
    v : vec2
end
fine = 1 + 1e-12
function [total : scalar] = __kernel__ add_up(s : sample, blkpos : int, blkdim : int)
    part = shared(blkdim)
    part[blkpos] = s.x * s.v[1]
    syncthreads
    total += part[blkdim - 1 - blkpos]
end
assert(abs(parallel_do(256, sample(fine, [0, 1]), add_up) / 256 - fine) < 1e-14)
