// Package regalloc defines linear machine code over virtual registers, and gives it physical ones.
//
// The allocator walks the blocks once, in order, and tracks which value each register holds. When it runs
// out it evicts the value whose next use is furthest away (Belady's rule), and stores it only on the paths
// that evict it. Where paths meet, the hottest one sets the registers and the others adapt, so a rare branch
// pays for its own calls. At the head of a loop it measures what the loop's own values need and gives the
// remaining registers to the invariants and constants used most (after Braun and Hack); the others become
// memory operands, and their stores move out of the loop. Hints steer each value to the register of the
// parameter that it flows into, which leaves most jumps without moves.
//
// Time is linear in the instructions, but for a logarithm and the depth of loops: nothing lists all the values
// that are live somewhere, and neighbouring blocks share most of their sets of them. A target has at most
// 64 registers, and control flow must be reducible. The allocator is tested by running its output: see package
// targettest.
package regalloc
