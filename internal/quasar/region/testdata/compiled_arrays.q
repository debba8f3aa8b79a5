% Arrays are references, however small
for once = 0..0
    a = [1, 2, 3]; b = a
    b[0] = 9; a += 1
    c = a + 0; c[1] = 0
    keep = () -> a[2]
    a[2] = 7
    print a, b, c, keep() % prints: [ 10, 3, 7][ 10, 3, 7][ 10, 0, 4]7
end
a[0] = 5
print b[0] % prints: 5
---
best = [0, 0]; total = [0, 0]
for k = 1..3
    next = [k, -k]
    if k == 2; best = next; endif
    next[1] = 0
    total = total + best
end
print best, total % prints: [ 2, 0][ 4, 0]
---
% An expression keeps the value it had when it was written
x = 1..100
for once = 0..0
    doubled = 2 * x
    x[0] = 50
    shifted = x + 1
    for k = 0..1; x[k] = shifted[k] + sum(doubled); end
    print doubled[0], " ", shifted[0], " ", x[1] % prints: 2 51 10103
end
---
% The right side is read before the left is written
x = 0..99; A = reshape(0..399, [20, 20])
for once = 0..0
    x[1..99] = x[0..98]
    x[99..-1..0] = x
    A[1, :] -= 2 * A[0, :]
    A[:, 0] = A[0, :]
    x[[0, 0, 1]] += [1, 2, 3]
    print x[0], " ", x[1], " ", x[99], " ", A[1, 3], " ", A[19, 0] % prints: 100 100 0 17 19
end
---
% Broadcasting, also where sizes are found as the code runs
A = ones(20, 30, 3)
for n = 1..3
    B = A .* reshape(1..3, [1, 1, 3]) + transpose(0..19) .* (0..29)
    print size(B), B[19, 29, 2], " ", sum(ones(n) + ones(min(n, 2) == 2 ? n : 5))
end
% prints: [ 20, 30, 3]554 10
% prints: [ 20, 30, 3]554 4
% prints: [ 20, 30, 3]554 6
---
for n = 40..41
    x = zeros(40) + ones(n) % error: cannot apply `+` to arrays of sizes 1x40 and 1x41
end
---
A = zeros(30, 40)
for k = 20..21
    A[k..k+9, 5..20] = ones(10, 16) % error: index [30, 5] is outside an array of size 30x40
end
---
A = zeros(30, 40)
for k = 19..21
    A[0, 0..k] = ones(20) % error: cannot store a vec of size 1x20 in a selection of size 1x21
end
---
x = 0..49; picks = 3 * (0..19)
for once = 0..0
    y = x[picks] % error: index 51 is outside an array of size 1x50
end
---
% Access modes on slices
w : vec'circular = 0..39
m : vec'mirror = w
c : vec'clamped = w
s : vec'safe = w
for k = 20..20
    print sum(w[-k..-1]), " ", sum(m[-k..-1]), " ", sum(c[30..k+30]), " ", sum(s[30..k+30]) % prints: 590 210 774 345
    w[-1] = 5; w[-2] += 100
    print w[38], " ", w[39] % prints: 138 39
end
---
% Element types
for once = 0..0
    bytes = vec[uint8](40)
    bytes[:] = 10 * (0..39)
    wrapped : vec[uint8'unchecked] = copy(bytes)
    wrapped[0] = 257
    z = complex(0..39, 1) .* 1j
    print bytes[39], " ", wrapped[0], " ", type(bytes + 1), " ", type(bytes > 1), " ", sum(z), " ", max(bytes), " ", mean(int(0..39))
end
% prints: 255 1 vec[int] vec[int] -40+780i 255 19.5
---
% Products and the library
A = reshape(0..599, [20, 30])
for k = 1..1
    R = [[0, -k], [k, 0]]
    print R * [1, 2], (R ^ 2)[0, 0], " ", (A * transpose(A))[1, 0], " ", cumsum(A, 0)[19, 0], " ", sum(A, 1)[1], " ", dotprod(A[0, :], A[1, :])
    print real(ifft1(fft1(A)))[0, 0] < 1e-3, sort([3, k, 2]), repmat([k, 2], [1, 2]), any(A < 0), all(A >= 0), min(A + 1 / 0 * 0 * (A > 2))
end
% prints: [ -2, 1]-1 21605 5700 1335 21605
% prints: 1[ 1, 2, 3][ 1, 2, 1, 2]01NaN
---
% An array that is rebound in a loop, and grows
v = [1]
for k = 2..30
    longer = zeros(k)
    longer[0..k-2] = v
    longer[k - 1] = k
    v = longer
end
print numel(v), " ", sum(v) % prints: 30 465
---
for k = 1..1
    x = ones(k - 2, 5) % error: an extent is negative
end
---
% Arguments that are one array
function [] = add_previous(y, x)
    for k = 1..numel(y)-1; y[k] += x[k - 1]; end
end
a = ones(100); b = ones(100)
add_previous(a, b); add_previous(b, b)
print a[99], " ", b[99] % prints: 2 100
---
% Objects and cell arrays
o = object(); o.count = 0; o.name = "o"; o.data = zeros(40)
c = `ones(3), 2 * ones(50), zeros(0)'
same = o
for k = 0..2
    o.count += sum(c[k])
    o.data[k] = same.count
    c[k] += 1
    c[2] = [k, 1]
end
print o.count, " ", o.data[0..2], " ", c[2], c[0] % prints: 105 [ 3, 103, 105] [ 2, 1][ 2, 2, 2]
---
% The shape of a result may depend on the counter of a short loop
volume = reshape(0..209, [5, 6, 7]); sizes = zeros(3)
for axis = 0..2
    sizes[axis] = size(squeeze(sum(volume, axis)), 0)
end
print sizes % prints: [ 6, 5, 5]
---
% Views and sums see their operand as it was
A = reshape(0..35, [6, 6])
for once = 0..0
    totals = sum(A, 1); shifted = circshift(A, [1, 1])
    A[:, :] = transpose(A) - repmat(sum(A, 0), [6, 1])
    B = copy(A); B[1..4, 1..4] = B[0..3, 0..3]
    print totals[1], " ", shifted[1, 2], " ", A[0, 1], " ", B[1, 2], " ", B[5, 5] % prints: 51 1 -90 -90 -85
end
---
% A store whose rows are spelt out reads all of its operand first
A = reshape(0..159, [4, 40])
for once = 0..0
    A[:, :] = repmat(transpose(sum(transpose(A), 1)), [4, 1])
end
print A[0, 1], " ", A[3, 1] % prints: 244 244
---
% A small array that a loop may replace stays the very array until it does
first = [1, 2]; kept = first; moved = first
for k = 1..3
    if k > 5; kept = kept + 1; endif
end
for k = 1..3
    moved = moved + [k, 0]
end
first[1] = 7
print kept, moved % prints: [ 1, 7][ 7, 2]
for k = 1..2
    if k == 2; kept = 2 * kept; endif
    kept[0] += 1
end
print first, kept % prints: [ 2, 7][ 5, 14]
moved = first
for k = 1..2
    first[0] = 10 * k
    if k == 2; moved = moved + 0; endif
end
print moved % prints: [ 20, 7]
---
% A loop over an array sees what it stores there
steps = [3, 1, 2]; total = 0
for step = steps
    total += step
    steps[2] = 10
end
print total, " ", step % prints: 14 10
---
% A loop may make and fill a short cell vector
for once = 0..0
    levels = cell(7); same = levels
    x = ones(20)
    for j = 0..5
        x = x + j
        levels[j] = x
    end
    same[1] += 1
    levels[2][0] = -1
    same = null
    print levels[1][3], " ", levels[2][0], " ", levels[6] % prints: 3 -1 null
end
x[0] = 9
print levels[5][0], " ", type(levels) % prints: 9 vec[??]
