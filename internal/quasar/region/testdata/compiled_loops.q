% Variables that outlive a loop
s = 0
for i = 0..9
    s += i / 2
    last = i * i
end
print s, " ", i, " ", last % prints: 22.5 9 81
for j = 5..4; end
for i = 3..-1..7; s = 0; end
print s, " ", i % prints: 22.5 9
---
for round = 0..1
    for k = 1..round; found = k; end
    print found % error: `found` is used before it has a value
end
---
% break, continue and return
function [found, seen] = search(v, wanted)
    [found, seen] = [-1, 0]
    for i = 0..numel(v)-1
        if v[i] < 0; continue; endif
        if v[i] > 100; break; endif
        seen += 1
        if v[i] == wanted
            found = i
            return
        endif
    end
    seen = -seen
end
[a, b] = search([4, -1, 7, 9], 7)
[c, d] = search([4, -1, 200, 7], 7)
print a, " ", b, " ", c, " ", d % prints: 2 2 -1 -1
---
n = 27; steps = 0
while n != 1
    n = mod(n, 2) == 0 ? n / 2 : 3 * n + 1
    steps += 1
end
repeat
    steps -= 10
    if steps == 51; continue; endif
until steps < 60
print steps % prints: 51
---
% Ranges with steps, fractions and limits
for once = 0..0
    count = 0
    for x = 0..0.1..1; count += 1; end
    for k = 10..-3..0; count += k; end
    top = maxvalue(int)
    for m = top-2..top; count += 1; end
    for item = [5, 6]; count += item; end
    print count, " ", x, " ", k, " ", m % prints: 47 1 1 2147483647
end
---
for step = 1..-1..0
    for k = 0..step..3; end % error: the step of a range is 0
end
---
total = 0
for k = 0..5
    match k with
    | 0, 1 -> total += 1
    | 4 -> total += 10
    | _ -> total += 100
    end
end
print total % prints: 312
---
% A fault counts only if it is reached
v = zeros(40)
for k = 0..39
    if v[k] > 0; misspelt(v, "a" * 2); endif
    v[k] = k
end
for k = 0..39
    if v[k] > 38; v[k] = lenght; endif % error: `lenght` is not defined
end
---
A = zeros(30, 40)
for i = 0..30
    for j = 0..39
        A[i, j] = 1 % error: index [30, 0] is outside an array of size 30x40
    end
end
---
for k = 1..3
    assert(k < 3, "k is ", k, " and a third is ", k / 9) % error: assertion failed: k is 3 and a third is 0.3333333
end
---
% Services and strings
label = "none"
for k = 1..2
    tic()
    assert(toc("") >= 0)
    label = k == 1 ? "one" : sprintf("%d!", k)
    print $"{label} ", [k, 2], label == "one"
end
% prints: one [ 1, 2]1
% prints: 2! [ 2, 2]0
print label % prints: 2!
---
% Recursion, with captures and arrays
limit = 1
fib = n -> n <= limit ? n : fib(n - 1) + fib(n - 2)
function [] = quicksort(v, lo, hi)
    if lo >= hi; return; endif
    next = lo
    for k = lo..hi
        if v[k] <= v[hi]
            [v[k], v[next]] = [v[next], v[k]]
            next += 1
        endif
    end
    quicksort(v, lo, next - 2)
    quicksort(v, next, hi)
end
is_even = n -> n == 0 ? 1 : is_odd(n - 1)
is_odd = n -> n == 0 ? 0 : is_even(n - 1)
for once = 0..0
    v = [5, 3, 9, 1, 7]
    quicksort(v, 0, 4)
    print fib(15), " ", v, " ", is_even(31) % prints: 610 [ 1, 3, 5, 7, 9] 0
end
---
% Overloads, generics, defaults and names
function y = kind(x : int); y = 1; end
function y = kind(x : mat); y = 2; end
function y = kind(x : cmat); y = 3; end
function y = like[T](x : vec[T], n : int = 2 * numel(x)); y = vec[T](n); end
total = (...parts) -> parts[0] + parts[numel(parts) - 1]
for k = 1..1
    print kind(k), kind(eye(3)), kind(czeros(9, 9)), " ", type(like(ivec(40))), numel(like([1, 2], n:=k)), " ", total(k, "b", 4)
end
% prints: 123 vec[int]1 5
---
function y = half(x : vec); y = x / 2; end
for k = 1..1
    half(zeros(30, 30)) % error: argument `x` of half: expected vec, but got a mat of size 30x30
end
---
% One stream of random numbers
a = zeros(50)
for k = 0..24; a[k] = rand(); end
for once = 0..0; a[25..49] = rand(25); end
assert(abs(mean(a) - 0.5) < 0.15 && !any(a == rand()))
---
% Inside try, a failure leaves what sequential execution would
v = zeros(100)
try
    for k = 0..200; v[k] = 1; end
catch message
    print sum(v), " ", message % prints: 100 index 100 is outside an array of size 1x100
end
---
% A branch that cannot be compiled is ruled out on entry
verbose = false; s = 0
for k = 0..9
    if verbose; o = object(); endif
    s += k
end
print s % prints: 45
---
A = zeros(40, 50); rows = zeros(40); total = 0
{!parallel for}
for i = 0..39
    for j = 0..49
        A[i, j] = i - j
        rows[mod(i, 2)] += 1
        total += i
    end
end
print A[39, 0], " ", rows[1], " ", total % prints: 39 1000 39000
---
% Closures capture values, and look up late what was still unbound
function [] = main()
    late = () -> afterwards
    for k = 1..3
        double = x -> 2 * x * k
        function y = quadruple(x); y = double(double(x)); end
        k = 10
        afterwards = quadruple(1)
    end
    print late() % prints: 36
end
---
% Numbers that widen harmlessly
x = 0; z = 0; c = 0.25j
for k = 1..3
    x = x * x + 0.5
    if k > 1; z = z * z + c; endif
end
print x, " ", z % prints: 1.0625 -0.0625+0.25i
---
% A failure inside try leaves the stores before it, and none after
x = zeros(300000); y = zeros(300000)
try
    for i = 0..299999
        x[i] = 1
        x[i] += y[2 * i] + 1
    end
catch
    print sum(x), " ", x[150000], " ", x[150001] % prints: 300001 1 0
end
---
% A tiny array that each round makes anew, with none or a shorter one before the loop
x = float(0..63)
short = zeros(3)
for round = 1..40
    y = zeros(64)
    for m = 0..63; y[m] = x[63-m] + round; end
end
for round = 1..40
    short = zeros(64)
    for m = 0..63; short[m] = x[m] * round; end
end
print sum(y), " ", sum(short) % prints: 4576 80640
