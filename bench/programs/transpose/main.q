% The skew-symmetric part of a 2400x2400 matrix.

import "../harness.q"

A = noise([2400,2400], 1)
benchmark(() -> (A - transpose(A)) / 2)
