% A variable that starts as an int wraps in the first round only
function seed = generate(seed, rounds)
    for k = 1..rounds
        seed = mod(seed * 1103515245 + 12345, 2^31)
    end
end
print generate(42, 1) == mod(42 * 1103515245 + 12345, 2^31), " ", generate(42, 3) == generate(generate(42, 1), 2) % prints: 1 1
---
for k = 0..1
    x = k == 0 ? 123456789 : 0.5
    print x, " ", k == 0 ? 2 : 2j
end
% prints: 123456789 2
% prints: 0.5 0+2i
---
% Meanings that depend on a value
function y = min(a : int, b : int); y = 100; end
for n = 0..1
    x = zeros(n + 1, 3)
    parallel_do(size(x), __kernel__ (pos) -> x[pos] = numel(pos))
    print x[0]
end
for n = 0..1; print min(n / 2, 1); end
% prints: 1
% prints: 2
% prints: 100
% prints: 0.5
---
% A cell vector keeps its identity
for once = 0..0
    a = cell(2); b = a
end
a[0] = 1
for k = 0..1
    c = cell(1); d = k > 0 ? c : cell(1)
    c[0] = k
end
print b[0], d[0] % prints: 11
---
% A cell vector may hold itself, also through a function
for once = 0..0
    a = cell(2); a[1] = a
end
for once = 0..0
    b = cell(2); b[1] = () -> b[0]
end
a[0] = 1; b[0] = 2
print a[1][1][0], b[1]() % prints: 12
