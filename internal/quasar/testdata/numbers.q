assert(7/2 == 3.5 && isinf(1/0) && 2147483647 + 1 == -2147483647 - 1)
assert(type(2^3, "int") && type(2^-1, "scalar") && 1/2^100 > 0 && 2^3^2 == 64 && -2^2 == -4)
assert(mod(-1, 5) == -1 && periodize(-1, 5) == 4 && int(-2.7) == -2 && round(-2.5) == -3)
assert(isnan(sqrt(-1.0)) && max(sqrt(-1.0), 2) == 2)
assert(16777217 == 16777216.0 && 16777217 != 16777216)
assert((1 < 2 == 1) && !0 && !!5 == 1 && (2 && 3) == 1)
assert((0 ? 1 : 0 ? 2 : 3) == 3)
assert(true || error("not evaluated"))
assert(!(false && error("not evaluated")))
---
x = 6
x __= 4; assert(x == 4)
x ^^= 12; assert(x == 12)
x &= 10; assert(x == 8)
x |= 3; assert(x == 11)
x ~= 1; assert(x == 10)
x ^= 2; assert(x == 100)
x /= 8; assert(x == 12.5)
assert((y = 3) + 1 == 4 && y == 3)
---
n : int = 7/2
assert(n == 3)
n = 9.9
n += 0.5
assert(n == 9 && type(n, "int"))
n : scalar = 1.5
assert(n == 1.5)
later : int
later = 2.5
assert(later == 2)
n = "text"                          % error: assignment to `n`: expected scalar, but got a string
---
bytes = vec[uint8](3)
bytes[:] = [-5, 7.9, 300]
assert(bytes == [0, 7, 255] && type(bytes[0], "int") && type(bytes + bytes, "vec[int]"))
wrapping : vec[uint8'unchecked] = bytes
wrapping[0] = 257
assert(bytes[0] == 1)
strict : vec[uint8'checked] = bytes
strict[0] = 256                     % error: 256 does not fit in uint8
---
assert(int64(2147483647) * 4 / 4 > 0 && uint8(300) == 255 && int([1.5, -1.5]) == [1, -1])
assert(type(uint16([1, 2]), "vec[uint16]") && type(scalar(1), "scalar"))
print int64(2147483647) + 1         % prints: 2147483648
---
z = (1 + 2i) * (3 - 1j)
assert(z == 5 + 5i && conj(z) == 5 - 5i && type([1, z], "cvec"))
v = zeros(2)
v[0] = z                            % error: cannot convert a complex number to a real one
---
print 1/3, " ", 1e-8, " ", 2.0, " ", 1e10, " ", -1/0, " ", sqrt(-1.0)   % prints: 0.3333333 1E-08 2 10000000000 -Infinity NaN
print 1 - 2i, " ", [], " ", `1, "a", [2]', " ", null                    % prints: 1-2i [] `1, "a", [ 2]' null
print [[1, 2], [3, 4.5]]            % prints: [ [ 1, 2],
                                    % prints:   [ 3, 4.5] ]
print type(zeros(2, 2)), " ", type(cell(2)), " ", vec3, " ", cube{4}[uint8]    % prints: mat vec[??] vec3 cube{4}[uint8]
---
% precision: double
assert(16777217 != 16777216.0 && 1 + 1e-12 > 1 && numel(0..0.1..1) == 11)
print 1/3, " ", [2i] / 3            % prints: 0.333333333333333 [ 0+0.666666666666667i]
---
word = "naïve"
assert(word + "ly" == "naïvely" && word != "naive" && "a" < "b" && numel(word) == 5)
assert(word[2] == "ï" && word[3..4] == "ve" && "n" + 1.5 == "n1.5")
x = word * 2                        % error: cannot apply `*` to a string and an int
---
if "text"                           % error: a string cannot be a condition
end
---
% The treatment of overflow also comes from a constructor or an alias, and is passed on.
type byte : uint8'unchecked
a = vec[uint8'unchecked](3); b = a; c : vec[byte] = a; d = mat[byte](1, 1)
a[0] = 257; b[1] = 258; c[2] = 259; d[0, 0] = 260
assert(a == [1, 2, 3] && d == 4)
strict = vec[int8'checked](200)
for i = 0..199; strict[i] = i; end  % error: 128
---
% A string that is appended to stays as it was, and long ones index by character.
text = ""
for k = 0..99; text += "aé" + mod(k, 10); end
left = text + "L"; right = text + "€"
assert(numel(text) == 300 && left[300] == "L" && right[300] == "€" && left[0..299] == text)
for k = 0..99
    assert(text[3*k..3*k+1] == "aé" && right[3*k + 2] == "" + mod(k, 10))
end
assert(text[2..-1..0] == "0éa" && text[5..4] == "" && "abcdefghij" < "abcdefghik" && "ab" < "abc")
x = text[300]                       % error: index 300 is outside
