// Package kernel holds the IR builders that front ends and devices share: the elementary functions and
// random numbers. The matrix product and the FFT are in packages below it, and Machine is what they know of a device.
// Program evaluates formulas without compiling it, singly or in batches, with the same result to the last bit.
//
// # Elementary functions
//
// Expand defines each ir.MathFunc for float32 and float64 from ordinary operations, without tables in memory, so
// that it vectorises on any target. The common path is straight-line code, kept as short as the bounds below
// allow; unusual operands take a rare branch, which a vector skips with one test. The polynomials are
// fitted by fit.py.
//
// Zeros, infinities, NaN and operands outside a domain give what they do in C99, and subnormals work. Over the
// whole range the error, in units of the last place of the true result, is at most:
//
//	0  fmod
//	2  exp2 log acos hypot gamma
//	3  exp log2 log10 sin cos asin atan atan2 sinh cosh tanh asinh acosh atanh erf lgamma
//	4  tan pow erfc erfinv erfcinv
//
// For lgamma of a negative operand, a result below 1 in magnitude has the absolute error allowed at 1. The bounds
// are measured, not proved: `go test -v -run ErrorBounds -samples N` compares with 192-bit arithmetic.
//
// These are exact when the result is a float: exp2 and gamma of whole numbers, log2 and log10 of the
// powers of their base, and pow with a whole or half exponent.
package kernel
