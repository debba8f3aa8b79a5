A = [[1, 2, 3], [4, 5, 9]]
assert(sum(A) == 24)
assert(prod(A) == 1080)
assert(mean(A) == 4)
assert(min(A) == 1)
assert(max(A) == 9)
assert(sum(3) == 3)
assert(sum([]) == 0)
assert(prod([]) == 1)
assert(isnan(mean([])))
assert(type(prod(size(A)), "int"))
assert(prod(size(A)) == 6)
assert(dotprod(size(A), size(A)) == 13)
assert(sum([1i, 2, 3i]) == 2 + 4i)
assert(prod([1i, 1i]) == -1)
assert(mean([2i, 4]) == 2 + 1i)
assert(dotprod([1i, 1], [1i, 3]) == 2)
assert(any([0, 1i]))
assert(!any(zeros(3)))
assert(all([1i, 2]))
assert(!all([1, 0]))
assert(all([]))
assert(!any([]))
assert(dotprod(ones(3000), 1..3000) == 4501500)
---
bytes = vec[uint8](5000)
bytes[:] = 255
assert(sum(bytes) == 1275000)
assert(max(bytes) == 255)
---
nan = sqrt(-1.0)
assert(min([nan, 3, 2, nan]) == 2)
assert(max([nan, -1/0]) == -1/0)
assert(isnan(min([nan, nan])))
assert(find_index_max([nan, 4, 4]) == 1)
assert(find_index_min([[3, 2], [1, 1]]) == 2)
sorted = sort([3, nan, -1, 2])
assert(sorted[0..2] == [-1, 2, 3])
assert(isnan(sorted[3]))
---
assert(find([0, 5, 0, 7])[:, 1] == transpose([1, 3]))
assert(find([[0, 1], [1i, 0]]) == [[0, 1], [1, 0]])
assert(size(find(zeros(2, 2, 2))) == [0, 3])
assert(median([3, 1, 2]) == 2)
assert(median([[1, 8], [3, 2]]) == [2, 5])
assert(median(transpose([5, 1, 3]))[0] == 3)
---
u = rand(100, 100)
assert(min(u) >= 0)
assert(max(u) < 1)
assert(abs(mean(u) - 0.5) < 0.02)
assert(any(u != rand(100, 100)))
n = randn(10000)
assert(abs(mean(n)) < 0.05)
assert(abs(std(n) - 1) < 0.05)
assert(isscalar(rand()))
assert(isscalar(randn()))
---
near = (a, b) -> max(abs(a - b)) < 1e-4
assert(near(fft1([0, 1, 0, 0]), [1, -1i, -1, 1i]))
assert(near(fft1([[1, 1], [1, -1]]), [[2, 0], [0, 2]]))
assert(near(fft1(ones(3, 1)), transpose([3, 0, 0])))
x = rand(5, 37, 3)
assert(near(fft2(x)[:, :, 1], fft2(x[:, :, 1])))
assert(near(fft3(x)[0, 0, 0], sum(x)))
assert(near(ifft1(fft1(x)), x))
assert(near(ifft2(fft2(x)), x))
assert(near(irealfft3(fft3(x)), x))
assert(isreal(irealfft2(x)))
---
max([])   % error: the array is empty
---
min([1i, 2])   % error: must be a real number or array, but got a cvec
---
sum("text")   % error: must be a number or a numeric array, but got a string
---
dotprod([1, 2], [1, 2, 3])   % error: differ in length
---
sort(eye(2), -1)   % error: there is no dimension -1
