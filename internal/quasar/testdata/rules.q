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
---
reduction v -> v[0] = 7
v = [1]
v[0] = 2
assert(v[0] == 7 && sum(v) == 2)
---
reduction x -> x = 1                % error: cannot match every expression
reduction (x, y) -> f(x) = y        % error: `y` does not occur on the left side
