seen = 0
for k = 0..9
    if mod(k, 2) == 0
        continue
    elseif k > 6
        break
    end
    seen += k
    k = 100
end
assert(seen == 9 && k == 7)
for x = 0..0.25..1; end
assert(x == 1 && type(x, "scalar"))
for n = 0..2.5; end
assert(n == 2 && type(n, "int"))
for n = 5..1; end
assert(n == 2)
text = ""
for item = `"a", 1, [2]'
    text += item
endfor
assert(text == "a1[ 2]")
for big = 16777216..16777217; end
assert(mod(big, 2) == 1)
---
n = 0
repeat
    n += 1
    if n < 3; continue; endif
until n >= 2
while true
    n *= 2
    if n > 20; break; end
endwhile
assert(n == 32)
---
function name = classify(x)
    name = "other"
    match x with
    | 1, 2 -> name = "small"
    | -1 -> name = "negative" | "one" -> name = "word"
    endmatch
end
assert(classify(2.0) == "small" && classify(-1) == "negative" && classify("one") == "word" && classify(7) == "other")
---
function y = risky(x)
    y = x[3]
end
for round = 1..2
    try
        risky([1])
        print "not reached"
    catch message
        print message               % prints: index 3 is outside an array of size 1x1
        break
    end
end
try
    try
        error("code ", 7)
    catch inner
        error(inner, " again")
    endtry
catch outer
    print outer                     % prints: code 7 again
end
assert(1 > 2, "order")              % error: assertion failed: order
---
length = 3
if length < 0
    never_defined(length)
end
print lenght                        % error: did you mean `length`?
---
x = zerros(3)                       % error: did you mean `zeros`?
---
if false
    late = 1
end
print late                          % error: `late` is used before it has a value
---
scale = 3
assert(eval("scale * sum(1..3)") == 18)
eval("1 +")                         % error: eval: expected an expression

---
% Operands are read in order, whatever a later one assigns
a = 1
assert(a + (a = 10) == 11 && a == 10)
a = (a > 5 && a) + a
assert(a == 11)
a = a < 5 || [a, 0]
assert(a == [1, 0])
---
% Logical operators on arrays in a condition
taken = c -> c ? 1 : 0
for u = `0, 1, [1, 0], [0, 1], [1, 1]'
    for v = `0, 1, [1, 0], [0, 1], [1, 1]'
        assert((u && v ? 1 : 0) == taken(u && v) && (u || v ? 1 : 0) == taken(u || v))
        assert((!u || v && u ? 1 : 0) == taken(!u || v && u) && (!(u > 0 && v) ? 1 : 0) == taken(!(u > 0 && v)))
    end
end
if [0, 0] && [1, 1, 1]; end         % error: sizes 1x2 and 1x3
---
% Leaving several try statements at once
function y = search(limit)
    y = ""
    for k = 1..5
        try
            try
                if k == 2; continue; elseif k == limit; return; elseif k == 4; break; end
                error(k)
            catch message
                y += message
            end
        catch
            y += "?"
        end
    end
    error(y, " ended")              % error: 13 ended
end
assert(search(3) == "1")
search(9)
