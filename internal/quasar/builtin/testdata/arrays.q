assert(size(zeros(5)) == [1, 5])
assert(size(ones(2, 3, 1)) == [2, 3])
assert(size(uninit([2, 3, 4])) == [2, 3, 4])
assert(sum(ones(70001)) == 70001)
assert(numel(ones(0, 3)) == 0)
assert(iscomplex(czeros(2)))
assert(isreal(zeros(2)))
assert(size(7) == [1, 1])
assert(size("héllo") == [1, 5])
assert(size(zeros(2, 3), [1, 5]) == [3, 1])
assert(ndims(1) == 0)
assert(ndims([1, 2]) == 1)
assert(ndims(zeros(2, 1)) == 2)
assert(ndims(zeros(2, 2, 2, 2)) == 4)
assert(size(squeeze(zeros(1, 3, 1, 2))) == [3, 2])
assert(size(squeeze(zeros(3, 1))) == [1, 3])
assert(reshape(0..5, 2, 3)[1, 0] == 3)
assert(reshape(`1, "a"', [2, 1])[1, 0] == "a")
assert(nextpow2(129) == 256)
assert(nextpow2(128) == 128)
assert(nextpow2(16777217) == 33554432)
assert(nextpow2([0, 1.5, 1000]) == [1, 2, 1024])
---
a = [1, 2]
b = copy(a)
b[0] = 5
assert(a[0] == 1)
o = struct()
o.data = a
o.self = o
shallow = copy(o)
deep = deepcopy(o)
a[1] = 9
assert(shallow.data[1] == 9)
assert(deep.data[1] == 2)
assert(deep.self.self.data[1] == 2)
---
assert(cell2mat(`1, 2.5') == [1, 2.5])
assert(mat2cell(eye(2))[1, 1] == 1)
v = [1, 2]
flat = lincell(`v, `3, `"x"''')
flat[0][0] = 7
assert(numel(flat) == 3)
assert(v[0] == 7)
assert(flat[2] == "x")
---
assert(isscalar(1))
assert(!isscalar([1]))
assert(isempty([]))
assert(isempty(""))
assert(!isempty(0))
assert(isvector(zeros(3, 1)))
assert(!isvector(eye(2)))
assert(ismatrix(eye(2)))
assert(!ismatrix(zeros(2, 2, 2)))
assert(type(1, "int"))
assert(type(eye(2), mat))
assert(!type(eye(2), "cube"))
assert(strcat(type(`1, "a"')) == "vec[??]")
assert(cast(2.9, int) == 2)
assert(cast([300, -1], uint8) == [255, 0])
assert(maxvalue(int) == 2147483647)
assert(minvalue(int8) == -128)
assert(maxvalue(uint16) == 65535)
assert(minvalue(scalar) > 0)
assert(isfinite(maxvalue(scalar)))
assert(isinf(2 * maxvalue(scalar)))
---
type point : class
    x : scalar
end
assert(new(point).x == 0)
---
assert(max_block_size([8, 8]) == [8, 8])
assert(max_block_size([512, 512]) == [32, 32])
assert(opt_block_size(x -> x, [1031, 3]) == [1, 3])
---
reshape(0..5, [4, 2])   % error: has 6 elements, but the size 4x2 has 8
---
zeros(-1)   % error: an extent is negative
---
zeros(1e6, 1e6)   % error: cannot allocate
---
zeros("3")   % error: an extent must be a real number
---
size([1], -1)   % error: no dimension -1
---
c = cell(1)
c[0] = c
lincell(c)   % error: contain themselves
---
maxvalue(mat)   % error: mat is not a real number type
---
% precision: double
print pi   % prints: 3.14159265358979
assert(maxvalue(scalar) > 1e300)
assert(abs(ifft1(fft1([pi, 1, 2]))[0] - pi) < 1e-14)
---
% One stream serves single numbers, small arrays and large ones.
first = rand()
small = rand(3)
large = randn(400, 300)
assert(first != small[0] && size(large) == [400, 300] && size(rand(0, 2)) == [0, 2])
assert(abs(mean(large)) < 0.02 && abs(std(large) - 1) < 0.02)
