% The interpreter finishes the round in which a branch cannot be compiled
seen = ""
for i = 0..3
    total = 0
    for j = 9..-2..0
        k = 0
        while k < 3
            k += 1
            if mod(i + j + k, 7) == 0
                note = object(); note.k = k
                seen = seen + $"{i}{j}{note.k} "
                if i == 1; continue; elseif i == 2; break; endif
            endif
            total += k
        end
        total += 100 * j
    end
    seen = seen + $"={total} "
end
print seen, "." % prints: 052 =2530 151 133 =2526 293 232 =2522 392 331 313 =2530 .
---
function found = search(x)
    found = -1
    k = -1
    while k < numel(x) - 1
        k += 1
        match x[k] with
        | 1 -> note = object(); x[k + 1] = 2
        | 2 -> note = object(); found = k; return
        | 3 -> note = object(); break
        end
    end
    found = -k
end
print search([0, 0, 1, 0, 3]), " ", search([0, 3, 2]), " ", search([0, 0, 0]) % prints: 3 -1 -2
