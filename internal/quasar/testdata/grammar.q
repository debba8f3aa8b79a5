% Names are case sensitive, and those of the library are not reserved.
a = 1; A = 2; _a1 = 3; sum = 4; gamma = 5; eps = 6; disp = 7; diff = 8; length = 9; class = 10; mutable = 11
assert(a + A + _a1 + sum + gamma + eps + disp + diff + length + class + mutable == 66)
assert(true == 1 && false == 0 && null == nullptr && type(true, "int"))
---
% A line goes on after a comma, an arrow and an opening bracket, and inside brackets.
add = (a,
       b) ->
    a +
    b
v = [
    add(1
        + 1, 2), 0i == 0
]
print v[0],
      v[1]                          % prints: 41
open : ??
-1
c = `1, 2´
assert(numel(c) == 2 && type(c, "vec[??]"))
---
if                                  % error: expected an expression
    true
end
---
x = 1 \= 2                          % error: reserved
y = 1 |> 2                          % error: reserved
z = 1 <| 2                          % error: reserved
c = 'a'                             % error: put strings in double quotes
---
% Every block takes its own closing word and the plain one, and may be empty.
if 0; elseif (1); else; endif
if 1 end
for i = 0..1 endfor
while false endwhile
match 1 with endmatch
try; catch; endtry
function [] = f() endfunction
function g(); end
type empty : class endtype
f(); g()
---
% Precedence
assert(2 + 3 * 4 ^ 2 == 50 && 2 * 3 .^ 2 == 18 && 10 - 4 - 3 == 3 && 24 / 4 ./ 2 == 3 && +2 == 2 && 10^-1 == 0.1)
assert((1 || 1 && 0) == 1 && (0 || 1 ? 5 : 6) == 5 && (3 > 2 > 1) == 0 && !1 + 1 == 1 && -[1, 2][1] == -2)
assert((0..1/2..1) == [0, 0.5, 1] && (-1..1 == [-1, 0, 1]) && type(1 < 2, "int") && type(1.5 < 2, "int"))
a = b = 3
o = object()
off = () -> o.on = false
off()
assert(a == 3 && b == 3 && o.on == 0 && (a = 4; a + 1) == 5)
A = [[1, 2], [3, 4]]
A .*= A; A ./= 2; A .^= 2; A -= 0.25
assert(A == [[0, 3.75], [20, 63.75]])
A = [[1, 1], [0, 1]]
A *= A; A ^= 2
assert(A == [[1, 4], [0, 1]])
---
% Postfix operators apply to any value, and only [ ] indexes.
make = () -> `x -> [x, 2*x]'
assert(make()[0](3)[1] == 6 && size(zeros(2, 5))[1] == 5 && object(n:=2).n == 2)
x = make[0]                         % error: functions are called with ( )
---
% Targets: fields, elements, annotations and the blank
o = object(); v = zeros(2)
[o.a, v[1], n : int, _] = [1, 2, 3.5, 4]
o.gain : scalar = 2
assert(o.a == 1 && v[1] == 2 && n == 3 && type(o.gain, "scalar"))
o.gain = "declares nothing"
x = 2.5
assert(max(x : int, 0) == 2)
_ = 5
---
% Attributes and hints change no result.
{!author name="A"}
function [] = __kernel__ k(x : vec'const'hwtex_const'clamped, y : vec'unchecked, step : 'unchecked, pos : int)
    {!kernel target="gpu"}
    {!kernel_transform enable="localwindow"}
    y[pos] = x[pos + step]
end
y = zeros(3)
parallel_do(3, [1, 2, 3], y, 1, k)
assert(y == [2, 3, 3])
---
printf("a\tb\\n%d\n", 1)            % prints: a	b\n1
print "a\tb"                        % prints: a\tb
print $"}} {1.5} {"text"}"          % prints: } 1.5 text
text = "abc"
text[0] = "x"                       % error: a string cannot be changed
