assert(sprintf("%d|%5d|%-5d|%08d|%+i", 1, 22, 3.0, 45, 6) == "1|   22|3    |00000045|+6")
assert(sprintf("%d %d %d", 2.5, [1, 2], 1/0) == "2.5 [ 1, 2] Infinity")
assert(sprintf("%f %.2f %7.1f %lf", 1, 2.345678, -3.25e1, 0.5) == "1.000000 2.35   -32.5 0.500000")
assert(sprintf("%e %g %g %G", 1500, 0.1, 1234567, 1e-5) == "1.500000e+03 0.1 1.23457e+06 1E-05")
assert(sprintf("%x %X %o %c%c", 255, -1, 8, 65, "b") == "ff FFFFFFFF 10 Ab")
assert(sprintf("%s|%4s|%.2s|%s", "a", "é", "xyz", 1.5) == "a|   é|xy|1.5")
assert(sprintf("%.1f", [1, 2]) == "[ 1.0, 2.0]")
assert(sprintf("%d%% 100%", 5, 6) == "5% 100%")
assert(numel(sprintf("\n\t\\")) == 3)
assert(sprintf("D:\data") == "D:\data")
assert(strcat("a", 1, "b") == "a1b")
---
sprintf("%d %d", 1)   % error: there is no value for %d
---
sprintf("%q", 1)   % error: unknown conversion
---
sprintf("%f", "x")   % error: %f needs a real number, but got a string
---
sprintf("%99999999999999999999d", 1)   % error: a width or precision is at most
---
assert([1, 0], "needs ", 2)   % error: assertion failed: needs 2
---
error("code ", 7)   % error: code 7
---
assert(toc("") > 0)
---
tic()
pause(2)
assert(toc("") >= 2)
---
print "a", 1, [2, 3]   % prints: a1[ 2, 3]
printf("%d\n", 1)      % prints: 1
printf("%d", 2)        % prints: 2
disp(0.5)              % prints: 0.5
