% Products of every kind agree with their definition
function y = by_definition(a, b)
    y = czeros(size(a, 0), size(b, 1))
    for i = 0..size(a, 0)-1
        for j = 0..size(b, 1)-1
            y[i, j] = sum(a[i, :] .* reshape(b[:, j], [size(b, 0)]))
        end
    end
end
function [] = check(a, b)
    for once = 1..1
        assert(max(abs(a * b - by_definition(a, b))) < 1e-4)
    end
end
check(rand(19, 23), rand(23, 31))
check(rand(40, 3), rand(3, 3))
check(rand(20, 30), rand(30, 1))
check(rand(2, 30), rand(30, 20))
check(rand(7, 9), rand(9, 6))
check(complex(rand(18, 9), rand(18, 9)), rand(9, 20))
check(complex(rand(18, 9), rand(18, 9)), complex(rand(9, 20), rand(9, 20)))
---
% A transposed factor has the elements of the moment when it was made
function [] = check(x, y)
    xt = copy(transpose(x))
    yt = copy(transpose(y))
    outer = x * xt
    inner = xt * x
    across = x * yt
    down = xt * y
    for once = 1..1
        assert(max(abs(x * transpose(x) - outer)) + max(abs(transpose(x) * x - inner)) < 1e-2)
        assert(max(abs(x * transpose(y) - across)) + max(abs(transpose(x) * y - down)) < 1e-2)
        doubled = 2 * x
        assert(max(abs(doubled * transpose(doubled) - 4 * outer)) < 1e-2)
        before = transpose(y)
        y[1, 1] = 100
        assert(max(abs(x * before - across)) < 1e-2)
    end
end
check(rand(21, 150), rand(21, 150))
check(rand(200, 3), rand(200, 3))
check(complex(rand(9, 140), rand(9, 140)), rand(9, 140))
---
% A product with a vec, and with itself
A = reshape(0..399, [20, 20])
for once = 1..1
    print (A * ones(20))[19], " ", (ones(20) * A)[1], " ", (A * A)[1, 2], " ", size(A * zeros(20, 0))
end
% prints: 7790 3820 126580 [ 20, 0]
---
% Transforms agree with the product by the matrix of roots
function w = roots(n)
    w = exp(-2i * pi / n * mod(transpose(0..n-1) * (0..n-1), n))
end
function y = near(a, b)
    y = max(abs(a - b)) < 1e-5 * max(abs(b))
end
x = rand(12, 35)
v = rand(70)
for once = 1..1
    X = roots(12) * x * roots(35)
    print near(fft2(x), X), near(fft1(x), x * roots(35)), near(ifft2(X), x), near(irealfft2(X), x), near(fft3(x), X)
    print near(fft1(v), v * roots(70)), near(fft1(transpose(v)), roots(70) * transpose(v)), near(irealfft1(fft1(v)), v)
end
% prints: 11111
% prints: 111
---
% Filtering through the transform: a shift by one row and two columns
x = rand(10, 18)
delta = zeros(10, 18)
delta[1, 2] = 1
response = fft2(delta)
z = complex(x, 2 * x)
function y = near(a, b)
    y = abs(a - b) < 1e-5
end
for once = 1..1
    print near(real(ifft2(fft2(x) .* response))[4, 0], x[3, 16]), near(real(ifft2(1i * response .* fft2(x)))[4, 0], 0)
    print near(ifft2(fft2(x) .* response)[4, 0], x[3, 16]), near(ifft2(fft2(z) .* response)[4, 0], z[3, 16])
    print near(irealfft2(fft2(z) .* response)[4, 0], x[3, 16]), near(real(ifft2(fft2(x) .* fft2(delta)))[4, 0], x[3, 16])
    print near(real(ifft2(transpose(fft2(x))))[0, 4], x[4, 0]), near(real(ifft2(reshape(fft2(x), [18, 10])))[0, 0], x[0, 0])
end
% prints: 11
% prints: 11
% prints: 11
% prints: 11
---
% A spectrum or an inverse may be used again, later, or after its operand has changed
x = rand(6, 20, 3)
kept = copy(x)
for once = 1..1
    X = fft2(x)
    x[:, :, :] = 0
    back = ifft2(X)
    first = real(back)
    first[0, 0, 0] = 5
    for k = 1..2
        print max(abs(real(ifft2(k * X)) - k * kept)) < 1e-5, max(abs(real(back) - kept)) < 1e-5, max(abs(imag(back))) < 1e-5
    end
end
% prints: 111
% prints: 111
---
% Frames are transformed side by side, each with arrays of its own, and no frames at all need no tables
function error = roundtrip(x, frames, n)
    back = zeros(frames, n)
    first = zeros(frames)
    for f = 0..frames-1
        spectrum = fft1(x[f*7..f*7+n-1])
        first[f] = real(spectrum[0]) - sum(x[f*7..f*7+n-1])
        back[f, :] = real(ifft1(spectrum)) - x[f*7..f*7+n-1]
    end
    error = sum(abs(back)) + sum(abs(first))
end
x = rand(900)
for n = [96, 101]
    print roundtrip(x, 100, n) < 0.02, roundtrip(x, 0, n) == 0
end
% prints: 11
% prints: 11
