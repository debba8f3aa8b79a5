function [low, high] = span(v : vec, margin = numel(v), factor : int = 1)
    low = factor * (min(v) - margin)
    high = factor * (max(v) + margin)
end
[a, b] = span([1, 5])
[_, c] = span([1, 5], factor:=2.0)
assert(a == -1 && b == 7 && c == 14 && span([1, 5], 0) + 1 == 2)
function n = count(first, ...rest)
    n = 1 + numel(rest)
end
assert(count(0) == 1 && count(...`1, "b", 3', 4) == 4)
span()                              % error: span takes 1 to 3 arguments, but got 0
---
function y = f(x : mat)
    y = x
end
f(zeros(2, 2, 2))                   % error: argument `x` of f: expected mat, but got a cube of size 2x2x2
---
f = (a, b) -> a
f(1, c:=2)                          % error: has no parameter `c`
---
function y = forgetful()            % error: forgetful ended without assigning its output `y`
end
x = forgetful()
---
function [] = nothing()
end
x = nothing()                       % error: this gives no value
---
function x = bump(x : int)
    x += 1
end
function [] = clear(v : vec)
    v[:] = 0
end
bytes = uint8([1, 2])
clear(bytes)
assert(bump(1.0) == 2 && bytes == [1, 2])
---
% Overloads
function y = kind(x : int); y = "int"; end
function y = kind(x : scalar); y = "scalar"; end
function y = kind(x : vec); y = "vec"; end
function y = kind(x : cube); y = "cube"; end
function y = kind(x : string); y = "string"; end
function y = kind(x, z); y = "two"; end
assert(kind(1) == "int" && kind(1.0) == "scalar" && kind([1]) == "vec" && kind(eye(2)) == "cube" && kind("") == "string")
assert(kind(1, 2) == "two")
kind(1i)                            % error: no definition of kind takes (cscalar)
---
function y = sum(text : string)
    y = -1
end
function y = abs(n : int)
    y = 100
end
assert(sum("a") == -1 && sum([1, 2]) == 3 && abs(-1) == 100 && abs(-1.5) == 1.5)
for round = 1..2
    max = max([3, round])
end
assert(max == 3)
---
function y = filled[T](like : vec[T], x : T)
    y = vec[T](2)
    y[:] = cast(x, T)
end
assert(type(filled(uint8([1]), 7), "vec[uint8]") && type(filled(int([1]), 0.5), "vec"))
---
% Closures
n = 1
early = () -> n
late = () -> defined_later
n = 2
defined_later = 3
function y = shadow()
    n += 10
    y = n
end
assert(early() == 1 && late() == 3 && shadow() == 12 && shadow() == 12 && n == 2)
adders = cell(2)
for k = 0..1
    function y = add(x)
        y = x > 0 ? add(x - 1) + 1 : k
    end
    adders[k] = add
end
assert(adders[0](2) == 2 && adders[1](2) == 3)
compose = (f, g) -> x -> f(g(x))
assert(compose(sqrt, sum)([9, 16]) == 5 && compose(int, max)([1, 2.5]) == 2)
---
assert(is_even(10000))
function y = is_even(n); y = n == 0 || is_odd(n - 1); end
function y = is_odd(n); y = n != 0 && is_even(n - 1); end
---
function y = forever(n)
    y = forever(n + 1)              % error: recursion is too deep
end
forever(0)
---
function y = rethrow(n)
    try
        y = rethrow(n + 1)
    catch message
        error(message)              % error: recursion is too deep
    end
end
rethrow(0)
---
print "top"                         % prints: top
function [] = main(word = "main")
    print word                      % prints: main
end
---
% An error in library code is shown at the user's call.
function [] = main()
    x = eye(-1)                     % error: in main
end
---
function y = depth(n); y = n == 0 ? 0 : 1 + depth(n - 1); end
assert(depth(50000) == 50000)
---
% A loop that wraps a function in another, to a depth that only the run knows
compose = (f, g) -> x -> g(f(x))
chain = x -> x
for k = 1..40; chain = compose(chain, mod(k, 2) == 0 ? (x -> x + 1) : (x -> -x)); end
assert(chain(5) == 5)
---
% Function types
function y = twice(f : [scalar -> scalar], x)
    y = f(f(x))
end
function [a, b] = both(x : int, y = 1)
    [a, b] = [x, y]
end
function y = arity(f : [?? -> ??]); y = 1; end
function y = arity(f : [(??, ??) -> ??]); y = 2; end
function y = arity(f : [__kernel__ (vec, int) -> ()]); y = 0; end
assert(twice(x -> 2*x, 1) == 4 && twice(sqrt, 16) == 2 && twice(both, 3) == 3 && twice(__device__ (x : scalar) -> -x, 1) == 1)
assert(arity(x -> x) == 1 && arity((x, y) -> x) == 2 && arity(__kernel__ (v : vec, pos : int) -> 0) == 0)
splitter : [int -> (int, int)] = both
launchable : [__kernel__ vec -> ()] = __kernel__ (v : vec, pos : int) -> 0
function [] = nothing(x); end
for wrong = `(x, y) -> x, (x : string) -> 1, (x : mat) -> 1, nothing, __kernel__ (x) -> 0, atan2, 3'
    try
        twice(wrong, 1)
        print "accepted"
    catch message
        assert(message[0..49] == "argument `f` of twice: expected [scalar -> scalar]", message)
    end
end
print "refused"                     % prints: refused
twice((x : vec, y) -> 1, 1)         % error: but got a function [(vec, ??) -> ??]

---
% One place calls the overload that fits each time
type disc : class
    r : int
end
function y = name(x : int); y = "int"; end
function y = name(x : scalar); y = "scalar"; end
function y = name(x : disc); y = "disc"; end
function y = name(x); y = "other"; end
names = ""
for round = 1..2
    for x = `1, 1.5, disc(), object(), "text", null, [1, 2]'
        names += name(x) + " "
    end
end
assert(names == strrep("..", ".", "int scalar disc other other other other "))
---
% Strings that grow from one beginning stay apart
stem = "a" + 1
first = stem + "x"
second = stem + "y"
print stem, first, second, first + first    % prints: a1a1xa1ya1xa1x
