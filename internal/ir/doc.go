// Package ir is the one intermediate form between every front end and every device.
//
// It is structured SSA. A function body is a block; `if`, `for`, `loop` and `scope` own blocks and pass
// values through them. A block ends by yielding to its owner or by breaking out of an enclosing scope,
// which also expresses `continue` and `return`.
//
// Pure operations are total, so they may run anywhere. The Builder folds them, shares equal ones and
// places each in the outermost block where its operands exist: hoisting and common subexpressions need
// no pass. Everything else stays where it was emitted and may rely on the conditions that guard it.
//
// Memory is a flat buffer of one element type; a view gives it extents. An access that runs is always
// inside its view. The Builder expands boundary modes into index arithmetic, predicates and checks, so
// passes treat them like the tests that users write by hand. Distinct buffer parameters of an entry
// function never overlap.
//
// The machine-level operations and the vector types appear only inside the CPU device.
package ir
