x = reshape(0..23, [2, 3, 4]) / 7
save("x.npy", x)
assert(load("x.npy") == x)
save("several.dat", x, 3, "é", [1i, 2], mat[uint8](2, 2))
[a, n, s, z, bytes] = load("several.dat")
assert(all(a == x) && n == 3 && type(n, "int") && s == "é" && z == [1i, 2] && type(bytes, "mat[uint8]"))
o = object()
o.image = x
o.inner = object()
o.inner.empty = object()
o.list = `1, `"one"', cell(0)'
o.nothing = null
o.grid = cell(2, 2)
o.grid[1, 0] = ""
save("o.npz", o)
assert(strcat(load("o.npz")) == strcat(o) && load("o.npz", "image") == x && load("o.npz", "list")[1][0] == "one")
save("one.npz", `5')
assert(numel(load("one.npz")) == 1 && load("one.npz")[0] == 5)
load("o.npz", "missing")   % error: it has no array "missing", but has image,
---
save("a.npy", 1, 2)   % error: use the extension .npz
---
c = cell(1)
c[0] = c
save("a.npz", c)   % error: contains itself
---
save("a.npz", x -> x)   % error: cannot be stored
---
x = [[1.5, -2e-9], [1 / 3, 1 / 0]]
csvwrite("x.csv", x, `"a", "b, c"')
[y, names] = csvread("x.csv")
assert(y == x && names[1] == "b, c" && csvread("x.csv") == x)
csvwrite("t.tsv", ``"=A1", 1', `"007", null'', `"id", "value"')
t = csvtable("t.tsv")
assert(t.id[0] == "=A1" && t.columns[0][1] == "007" && t.value[0] == 1 && isnan(t.value[1]))
assert(contains(fileread("t.tsv"), """'=A1"""))
csvread("t.tsv", "separator=\t")   % error: cannot read the table "t.tsv": line 2: "=A1" is not a number
---
csvread("x.csv", "comma")   % error: "comma" is no option
