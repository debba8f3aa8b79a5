// Package lower turns a network into kernels for the shared compiler, and chunks of frames into calls of them.
//
// A Program does not depend on any length or batch size. It is a graph of stages, each a matrix with a row for every
// index at which it is needed. Descriptors become routes from a row to the rows that it reads, and element-wise
// components become formulas, which are fused into each other and into the matrix product before them. No operand is
// ever spliced or padded in memory: a kernel finds its rows through a table, in which a missing row is a row of zeros.
//
// A Plan has those tables for one Request, and a Batch joins the plans of several chunks into commands, with a place in
// one arena for each matrix. A recurrence runs in waves, each of which takes the rows that are ready in all chunks.
//
// A row's value depends on its own chunk alone, never on the batch or the number of threads. A chunk with a frame that
// is far larger than the others, or not a number, runs without the filters that would spread it.
//
// A chunk reaches at most 65,536 frames beyond its input, and 1,024 values of x either way.
package lower
