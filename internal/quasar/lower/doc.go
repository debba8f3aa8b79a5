// Package lower translates a region of a running Quasar program to IR, with the types that its
// variables have at that moment.
//
// It is a partial evaluator. It walks the syntax tree as the interpreter does, but on symbols:
// numbers and arrays made of IR values, and functions, types and strings that are known outright.
// Calls are inlined unless they recur. Whatever it reads from the running program becomes an Input,
// with the conditions under which the translation still holds.
//
// An array expression is lazy: a shape and a way to compute one element, so a whole formula becomes
// one loop nest. Slices, transposes, tilings, shifts, thin products and sums along the last dimension are lazy too, and an
// array is stored only where computing it for each use would cost more. An array of a few elements is a list
// of numbers in registers.
//
// Some choices depend on code that comes later: the type of a variable at the head of a loop, whether
// a lazy array is read after its operands change, whether a small array needs an address. Each starts
// hopeful and is recorded as a decision. A pass that finds one wrong revises it and carries on, and
// passes repeat until one revises nothing. Decisions only ever move one way, and a pass is linear, so
// nested loops and calls cost no more than flat code.
//
// A fault that the interpreter would report becomes a failure at that point of the code. What cannot
// be typed, such as a variable that is a number on one path and an array on another, gives a Refusal,
// or a Departure if it lies in a branch of a loop.
// A variable that is an int on one path and a scalar on another is a scalar, unless that would show.
//
// Compiled code differs from the interpreter in these corners. A host vector such as [i, j] holds scalars
// even where an int that is computed in the region exceeds 2^24, though it stays exact as an index. Device code
// sums a short vector in the program's precision, and takes an extent that it computes not to be 1 where the rank
// picks between meanings. A for loop fails after 2^31-1 rounds, and recursion is limited by the device's stack.
package lower
