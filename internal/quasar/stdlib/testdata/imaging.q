% What the figures of other libraries do not show: edges of the domains, and errors.
nan = 0 / 0
inf = 1 / 0
assert(imfilter([1, 2, 3], [1, 1], 0) == [3, 5, 3])
assert(gaussian_filter([1, 5], 0) == [1, 5])
assert(size(gaussian_filter(zeros(0, 3), 1)) == [0, 3])
assert(size(conv2(ones(2, 2), ones(3, 3), "valid")) == [0, 0])
assert(size(imresize(ones(30, 10), 0.1)) == [3, 1])
assert(imresize(ones(1, 1), 2, "lanczos") == ones(2, 2))
assert(type(padarray(mat[uint8](1, 1), 1, "reflect"), "mat[uint8]"))
assert(psnr(eye(2), eye(2)) == inf)
assert(immedfilt([[1, inf], [-inf, 3]], 2, "clamped") == [[1, 3], [1, 3]])
assert(isnan(immedfilt(nan * ones(2, 2), 2)))
assert(imerode([2, nan, 1]) == [2, 1, 1])
assert(bwdist(zeros(2, 2)) == inf)
assert(bwlabel(transpose([1, 0, 1])) == transpose([1, 0, 2]))
assert(isempty(bwlabel(zeros(0, 2))) && isempty(fill_holes(zeros(0, 2))) && isempty(regionprops(zeros(2, 2))))
assert(otsu_threshold(3 * ones(2, 2)) == 3)
assert(interp2(ones(2, 2), [1e30, -1e30], [0, 0]) == 0)
assert(match_template(ones(3, 3), eye(2)) == 0)
assert(rescale([2, 2]) == 0)
assert(isnan(corrcoef([[1, 2], [1, 3], [1, 5]])) == [[1, 1], [1, 0]])
assert(isnan(corrcoef([[1, 2], [nan, 3], [4, 5]])[0, 1]))
assert(isnan(match_template([1, nan, 3], [1, 2])))
assert(isnan(histeq([1, nan, 3])) == [0, 1, 0])
assert(isnan(randp(nan)) && randp(inf) == inf && isempty(randp(zeros(0, 2))))
assert(abs(norm([300, 400], 200) - 400) < 1e-3 && norm([0, 0], 3) == 0 && norm([1, inf], 3) == inf)
assert(hypot(3e30, 4e30) > 4.9e30)
---
% A NaN spoils only the sums that it is part of, also under a mask that is large enough for the FFT.
x = ones(1, 300)
x[0] = 0 / 0
h = zeros(401)
h[200] = 1
assert(abs(imfilter(x, h)[299] - 1) < 1e-5)
---
nan = 0 / 0
assert(argsort([0, nan, -0.0, -1 / 0]) == [3, 0, 2, 1])
assert(unique([2, nan, 1, 2, nan])[0..1] == [1, 2] && numel(unique([2, nan, 1, 2, nan])) == 3)
assert(isempty(unique([])) && isempty(sort(zeros(0, 3), 0)) && isempty(randperm(0)))
assert(isnan(median([1, nan, 2])))
assert(percentile([1, 1 / 0, 1 / 0], [0, 75]) == [1, 1 / 0])
assert(amin([[nan, 2], [1, nan]], 0) == [1, 2])
assert(argmax([[nan, 2, 2], [nan, nan, nan]], 1) == transpose([1, 0]))
assert(argmin([[nan, 2], [1, 2]], 0) == [1, 0])
large = mat[int](2, 2) + 16777216
large[1, 0] += 1
assert(argmax(large, 0) == [1, 0] && argmin(-large, 0) == [1, 0])
assert(interp1([0, 1, 2], [nan, 1, 2], [1, 1.5]) == [1, 1.5])
assert(histogram([nan, 1, 1, 3], 2) == [2, 1])
assert(histogram([5, 5], 2) == [2, 0])
assert(bincount([-1, 1, 7, nan], 2) == [0, 1])
assert(accumarray([0, 2, 2], 5) == [5, 0, 10])
assert(searchsorted([], [1]) == [0])
assert(find(3) == [0, 0] && find_index_min(3) == 0)
v = zeros(5000)
v[[2500, 4999]] = 1
assert(find_index_max(v) == 2500 && find_index_min(-v[2501..4999]) == 2498)
---
assert(det([[0, 1], [1, 0]]) == -1 && det(ones(3, 3)) == 0 && det(ones(5, 5)) == 0)
assert(isnan(logdet([[0, 1], [1, 0]])) && logdet(ones(2, 2)) == -1 / 0)
assert(abs(logdet(1e30 * eye(6)) - 180 * log(10)) < 1e-3)
assert(linsolve([[0, 2], [4, 0]], [2, 8]) == [2, 1])
% A kernel solves a small system for each point.
y = zeros(3)
parallel_do(3, __kernel__ (pos : int) -> y[pos] = inv([[1.0, pos], [0.0, 1.0]])[0, 1])
assert(y == [0, -1, -2])
---
rng(7)
a = rand(3)
for i = 1..2
    rng(7)
    assert(rand(3) == a)
end
rng(8)
assert(rand(3) != a)
dice = bincount(randi(6, 3000))
assert(numel(dice) == 6 && abs(dice - 500) < 80)
assert(abs(mean(randperm(1000)[0..499]) - 499.5) < 40)
% The mean and the variance of a Poisson distribution are equal.
for rate = [0.5, 20, 40]
    counts = randp(rate * ones(2000))
    assert(counts == floor(counts) && abs(mean(counts) - rate) < 4 * sqrt(rate / 2000) && abs(var(counts) / rate - 1) < 0.15)
end
---
% A program's own function wins, and leaves the library's own calls alone.
function y = psnr(a, b)
    y = "mine"
end
function y = immse(a, b)
    y = 0
end
function y = gaussian_kernel(sigma, n)
    y = 0
end
function y = box_filter(x : mat, r : int)
    y = r
end
assert(psnr(1, 2) == "mine")
for r = 1.5..2.5
    assert(box_filter(eye(2), r) == floor(r) && size(box_filter(ones(2, 2, 2), 1)) == [2, 2, 2])
end
assert(abs(gaussian_filter(ones(2, 2), 1) - 1) < 1e-6)
---
imfilter(eye(3), ones(2), "wrap")   % error: there is no mode "wrap"
---
imfilter(eye(3), [])   % error: imfilter needs a mask of numbers
---
gaussian_filter("lena.tif", 1)   % error: argument `x` of gaussian_filter
---
imresize(eye(3), 2, "spline")   % error: there is no method "spline"
---
psnr(eye(3), ones(3))   % error: the arrays must have one size
---
rgb2lab(eye(3))   % error: rgb2lab needs an image with three channels
---
inv(ones(2, 2))   % error: the matrix is singular
---
inv(ones(5, 5))   % error: the matrix is singular
---
linsolve(eye(3), [1, 2])   % error: the right side must have a row for each
---
svd([[1, 0 / 0], [0, 1]])   % error: the matrix holds NaN or infinity
---
svd(zeros(0, 2))   % error: the matrix is empty
---
chol(-eye(2))   % error: not positive definite
---
percentile([1, 2], 101)   % error: a percentile must be from 0 to 100
---
dwt2(ones(6, 8), "haar", 2)   % error: 2 of them do not fit the size
---
bwlabel(ones(2, 2, 2), 4)   % error: the connectivity is 4 or 8 for an image
---
% Long windows are put together from runs, and long masks meet a padded copy.
x = rand(9, 41, 2)
for mode = `"safe", "symmetric", "circular"'
    padded = padarray(x, [0, 18], mode)
    plain = sum(padded[:, 0..36, :], 1) / 37
    assert(max(abs(box_filter(x, [0, 18], mode)[:, 0..0, :] - plain)) < 1e-5)
    assert(max(abs(filter_along(x, ones(37) / 37, 1, mode) - box_filter(x, [0, 18], mode))) < 1e-5)
end
v = rand(90)
v[0] = 1e20
v[89] = 0 / 0
smooth = box_filter(v, 17)
assert(abs(smooth[18] - mean(v[1..35])) < 1e-5 && !isnan(smooth[71]) && isnan(smooth[72]))
assert(abs(box_filter(v, 17, "safe")[18] - mean(v[1..35]) / 35) < 1e-6)
assert(imdilate(v, ones(1, 38))[30] == max(v[11..48]) && imerode(v, ones(1, 38), [0, 2])[70] == min(v[68..88]))
assert(imerode(x, ones(5, 35, 2))[4, 20, 1] == min(x[2..6, 3..37, :]))
---
box_filter(ones(4, 4), 2e9) % error: a radius can be at most 100000000
---
gaussian_filter(ones(4, 4), 1e12) % error: a radius can be at most 100000000
---
immedfilt(ones(4, 4), 40000) % error: immedfilt takes windows of at most 1000000000 elements
