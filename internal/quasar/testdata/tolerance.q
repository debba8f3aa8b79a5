% Mistakes in a function that is never called
function y = unused(x)
    y = (x +* 2                     % warning: expected an expression
    if x > 1 @                      % warning: unexpected character
        y = v[end]                  % warning: there is no `end` index
    end
    for k in 0..3                   % warning: for k = first..last
        y = "open                   % warning: does not end on its line
    end
    y = x | 1                       % warning: the logical operators
    break                           % warning: outside a loop
    y = nowhere(x).                 % warning: expected a field name
end
function [a b] = bad_header(x)      % warning: expected `]`
end
broken = x -> x +* 2                % warning: expected an expression
print "ran"                         % prints: ran
---
% Mistakes in branches that are not taken, also in hot loops and kernels
function [] = __kernel__ fill(y : vec, pos : int)
    y[pos] = pos
    if pos < 0
        y[pos] = 1 2                % warning: expected the end of the statement
    endif
end
y = zeros(300)
parallel_do(300, y, fill)
total = 0
for k = 0..299
    if k < 0; total = (1 + ; endif  % warning: expected an expression
    if k >= 0
        total += y[k]
    elseif k = = 2                  % warning: expected an expression
        total = 0
    endif
    if k > 1000
        for j = 0..1
    endif                           % warning: to close this `for`
    match k >= 0 with
    | 1 -> total += 1
    | ) -> total = 0                % warning: expected an expression
    end
end
assert(total == 45150)
---
% Reaching a mistake is its error, after all that comes before.
function [] = late(n)
    print "before"                  % prints: before
    for k = 0..n
        if k == 250
            x = [1 2]               % warning: expected `]` % error: commas separate elements
        endif
    end
end
late(300)
---
function y = half(x y)              % warning: expected `)` % error: expected `)`
    y = x / 2
end
function y = half(x : string)
    y = "h"
end
assert(half("a") == "h")
half(1, y:=2)
---
function [] = __kernel__ k(x : vec, pos : int)
    x[pos] = pos +* 1               % warning: expected an expression % error: expected an expression
end
parallel_do(4, zeros(4), k)
---
function [] = main()
    if 1 and 0                      % warning: the logical operators % error: the logical operators
        print "wrong"
    endif
end
---
% A function whose blocks do not add up ends where its indentation does.
function y = lacks_end(x)           % warning: this `function` has no `end`
    if x
        y = 1
    else if x < 0
        y = 2
    end
end
function y = extra_end(x)
    y = x
    end                             % warning: before its indented text does
    y = 2
end
function y = unfinished(x)          % warning: this `function` has no `end`
    y = x
print "top"                         % prints: top
function [] = main()
    function [] = inner()           % warning: this `function` has no `end`
        while true
            x = 1
    end
    print "main"                    % prints: main
end
---
function y = lacks_end(x)           % warning: has no `end` % error: has no `end`
    for k = 0..1
        y = 1
end
lacks_end(1)
---
% Comments without their sign
=========================           % warning: a comment starts with %
Non-local means, with the end       % warning: is not code
Author: A. Researcher (2016         % warning: is not code
Parameters:                         % warning: is not code
x = 1
function y = f(x)
    Loop for each pixel, if it's dark.      % warning: is not code
    if the image is grey            % warning: is not code
    1) blur the image               % warning: is not code
    x - the input (see size(x) too) % warning: is not code
    y = x + 1
end
said = zeros(1)
say = () -> said[0] += 1
call say()                          % warning: a name on its own
if x say() end
assert(f(x) == 2 && said == 2)
---
% Imports and types that nothing uses
import "C:\Users\someone\Documents\absent.q"    % warning: cannot find the module
import "Absent.dll"                 % warning: cannot load the .NET library
type unused : class
    stream : vidstream
end
type alias : vec[unknown]
type garbled : class
    x int                           % warning: is not code
    y : vec[3]                      % warning: expected a type
end
print "ran"                         % prints: ran
from_absent(1)                      % error: it may be in "C:\Users\someone\Documents\absent.q"
---
type holder : class
    item : unknown                  % error: unknown type `unknown`
end
h = holder()
---
% A barrier in a kernel without blocks, in a device function, and on the host
function [] = __kernel__ double(x : mat, pos : ivec2)
    x[pos] *= 2
    syncthreads
end
x = ones(37, 41)
parallel_do(size(x), x, double)
syncthreads
assert(x == 2)
