//go:build !windows

package exec

// StackBytes is the size of a thread's stack. Only the part that is used takes memory.
const StackBytes = 256 << 20
