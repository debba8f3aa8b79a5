% Removes from one vector of 32 million elements its component along another.

import "../harness.q"

a = noise([32000000], 1)
b = noise([32000000], 2)
benchmark(() -> a - (dotprod(a, b) / dotprod(b, b)) * b)
