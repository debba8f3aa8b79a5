//go:build !linux && !darwin

package exec

// stackBytes returns the size of a thread's stack. Only the part that is used takes memory, but Windows counts all of it
// against the memory and the page file.
func stackBytes() int { return 64 << 20 }
