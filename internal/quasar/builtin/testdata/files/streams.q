f = fopen("a.txt", "wt")
fwrite(f, fromascii([239, 187, 191]) + "first" + fromascii([13, 10]))
fprintf(f, "%d ", 12)
fprint(f, 0.5, " rest")
assert(!isfile("a.txt"))
fclose(f)
f = fopen("a.txt", "a")
fprintf(f, "last")
assert(strjoin(readlines("a.txt"), "|") == "first|12 0.5 rest|last")
f = fopen("a.txt")
assert(fgets(f) == sprintf("first\n") && fgetpos(f) == 10)
assert(strjoin(fscanf(f, "%d %f")) == "12 0.5" && fgetl(f) == " rest" && !feof(f))
assert(fgets(f) == "last" && feof(f) && fgets(f) == "")
fprint(f, 1)   % error: cannot write "a.txt": it was opened for reading
---
f = fopen("a.raw", "w+b")
fwrite(f, [[1, 2], [3, 70000]], uint16)
fwrite(f, 0.25, "float64")
fsetpos(f, 2)
assert(fread(f, 1, uint16) == 2)
fwrite(f, 9, uint16)
fsetpos(f, 0)
assert(fread(f, [2, 2], uint16) == [[1, 2], [9, 65535]] && fread(f, [], "float64") == 0.25)
fsetpos(f, -2)
assert(fread(f) == [208, 63])
fread(f, [30000, 30000])   % error: the file is cut short: 900000000 bytes are wanted, and 0 are left
---
assert(!isfile("a.raw"))
fprint(fopen("unclosed.txt", "w"), "kept")
---
assert(readlines("unclosed.txt")[0] == "kept")
mkdir("set [1]")
for name = `"b10.png", "b9.png", "a.txt", ".hidden.png"'
    fclose(fopen(fullfile("set [1]", name), "w"))
end
assert(strjoin(dir("set [1]\*.png"), "|") == "set [1]/b9.png|set [1]/b10.png")
assert(numel(dir("set [1]")) == 3 && numel(dir("*.none")) == 0 && isfolder("set [1]") && !isfile("set [1]"))
fopen("missing.txt")   % error: cannot open "missing.txt": no such file
---
feof(3)   % error: the first argument must come from fopen
