% Continuation, separators and literals.
total = 1 + _   % a comment may follow
    2 +
    3
assert(total == 6)
v = [1,_
     2]
a = 1, b = 2;; c = 3
assert(numel (v) == 2 && a + b + c == 6)
assert(101b == 5 && 0FFh == 255 && 17o == 15 && 0FFFFFFFFh == -1)
assert(.5 == 0.5 && 2. == 2 && 1e+2 == 100 && 2.5e-01 == 0.25)
assert(type(2147483647, "int") && type(2147483648, "scalar"))
assert(1./[2, 4] == [0.5, 0.25] && 2.^[1, 2] == [2, 4] && 2.*3 == 6)
i = 3; j = 2j
assert(imag(i*j) == 6)
k = 3
assert((k-1.. -1 .. 0) == [2, 1, 0])
apply = f -> f()
apply(() -> (a = 5););
---
print "50% of ""C:\new"""           % prints: 50% of "C:\new"
n = 2
print $"{{n}} is {n}, {"x" + n} {[1, n]}"   % prints: {n} is 2, x2 [ 1, 2]
print (1 + 2) * 3                   % prints: 9
print("a", 1)                       % prints: a1
print (1), 2                        % prints: 12
say = () -> print "b", 2
say()                               % prints: b2
print                               % prints:
---
int n = 5                           % warning: a name on its own
this comment lost its sign          % warning: a comment starts with %
assert(n == 5)
---
{!author name="A } B" year=2}
#pragma anything at all
function[]=f(x:cube' mirror'const, step : 'unchecked)
    {!doc category="tests"}
endfunction
f(zeros(2), 1)
---
x : vec'mirorr = [1]                % error: did you mean `mirror`?
---
import "Some.Plugin.dll"            % warning: cannot load the .NET library
import"SYSTEM.q"
import "C:\quasar\lib\linalg.q"
---
% Each statement gets its own error.
a = (1 + ]                          % error: expected an expression, found `]`
b = 12abc                           % error: `12abc` is not a number
c = "open                           % error: this string does not end on its line
d = A'                              % error: write transpose(x)
e = v[1:3]                          % error: a range is written first..last
f(1) = 2                            % error: arrays are indexed with [ ]
g = v[end]                          % error: there is no `end` index
f(a:=1, 2)                          % error: must be named too
h = 1 @ 2                           % error: unexpected character '@'
function y = twice(x, x)            % error: already a parameter `x`
    y = 2 3                         % error: expected the end of the statement
end
---
for k = 0..3                        % error: this `for` has no `end`
    if k > 1
    end
---
while true
endif                               % error: to close this `while`
---
x = 1
end                                 % error: `end` has no block to belong to
---
break                               % error: `break` is outside a loop
x = _ + 1                           % error: cannot be read
---
% Habits from other languages get advice, and one error each.
a = [1 2 3]                         % error: commas separate elements
b = [1, 2; 3, 4]                    % error: row by row
// a remark                         % error: a comment starts with
c = 2 ** 3                          % error: a power is written x^y
d = 1 & 2                           % error: the logical operators are
for i in 0..3; print i; end         % error: for k = first..last
function y = f(x); return x; end    % error: `return` takes no value
---
if 1                                % error: `elseif` does not
else if 2
end
---
x = 1
if x ~= 2                           % warning: the comparisons are == and !=
end
tic                                 % warning: `tic()` calls a function
---
print True                          % error: did you mean `true`?
---
print length([1, 2])                % error: write numel(x)
