function y = cost(x); y = x; end
assert(cost(200) == 200)
reduction (x : scalar) -> cost(x) = x/2 where x >= 100
reduction (x : scalar) -> cost(x) = 0 where x >= 10
assert(cost(200) == 100 && cost(20) == 0 && cost(2) == 2 && cost([200]) == [200])
assert(cost(cost(400)) == 100 && (() -> cost(200))() == 100)
---
% An operand is evaluated once, however often the rule names it.
calls = zeros(1)
next = () -> calls[0] += 1
reduction x -> square(x) = x * x
assert(square(next() + 2) == 9 && calls[0] == 1 && square(square(2)) == 16)
---
% A variable used twice needs equal operands, and no rule rewrites its own result.
reduction x -> pair(x, x) = "same"
reduction (x, y) -> pair(x, y) = "different"
reduction x -> abs(x) = abs(x) + 1
reduction x -> outer(x) = abs(x)
a = 1; b = 1
assert(pair(a + 1, a + 1) == "same" && pair(a, b) == "different" && outer(-1) == 2)
---
type money : class
    cents : int
end
reduction (a : money, b : money) -> a + b = money(a.cents + b.cents)
assert((money(1) + money(2) + money(3)).cents == 6 && 1 + 2 == 3)
total = money(0); purses = `money(1), money(2)'; counts = zeros(3); shared_counts = counts
for i = 0..99
    total += money(i)
    purses[1] += total
    counts += 1
end
assert(total.cents == 4950 && purses[1].cents == 166652 && shared_counts == 100)
function [n : int] = __kernel__ count(h : vec, pos : int)
    n += 1
    h[0] += 1
end
assert(parallel_do(5000, counts, count) == 5000 && counts[0] == 5100)
---
reduction v -> v[0] = 7
v = [1]
v[0] = 2
assert(v[0] == 7 && sum(v) == 2)
---
reduction x -> x = 1                % error: cannot match every expression
reduction (x, y) -> f(x) = y        % error: `y` does not occur on the left side
