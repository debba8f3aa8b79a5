[n, x, word] = sscanf("n=12, -1.5e2 abc def", "n=%d,%f %s")
assert(n == 12 && type(n, "int") && x == -150 && word == "abc")
assert(strjoin(sscanf("20240102", "%4d%2d%2d"), "-") == "2024-1-2")
assert(strjoin(sscanf("0xfF 17 a,b;50%", "%x %o %[^,],%c%*c%d%%"), "|") == "255|15|a|b|50")
assert(strjoin(sscanf("1e 2", "%f%[a-f]\t%i"), "|") == "1|e|2")
assert(numel(sscanf("1 x 3", "%d %d %d")) == 1 && numel(sscanf("", "%d")) == 0)
assert(sscanf("4294967296", "%d")[0] == 2.0^32)
assert(str2num(" 2.5 ") == 2.5 && isnan(str2num("2,5")) && num2str(0.5) == "0.5")
assert(strjoin(strsplit(" a  b c "), "|") == "a|b|c" && strjoin(strsplit("a,,b", ",")) == "a  b")
assert(strfind("éaaa", "aa") == [1, 2] && numel(strfind("a", "b")) == 0)
assert(strrep("a.b.c", ".", "--") == "a--b--c" && strtrim("  a b ") == "a b")
assert(toupper("é1") == "É1" && tolower("AB") == "ab")
assert(contains("abc", "b") && startswith("abc", "ab") && endswith("abc", "bc") && !endswith("abc", "b"))
assert(toascii("Aé") == [65, 195, 169] && fromascii([72, 105]) == "Hi")
assert(tounicode("Aé") == [65, 233] && fromunicode([65, 233]) == "Aé")
[folder, name, extension] = fileparts("data\run.1/a.b.tif")
assert(folder == "data/run.1" && name == "a.b" && extension == ".tif" && fullfile("a/", "b", "c.png") == "a/b/c.png")
assert(getenv("NO_SUCH_VARIABLE") == "")
---
sscanf("1", "%q")   % error: unknown conversion
---
fromascii([256])   % error: 256 is outside 0..255
---
fprintf(1, "%d,", 1)
fprint(1, 2)   % prints: 1,2
