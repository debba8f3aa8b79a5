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
