//go:build linux || darwin

package exec

// syncInstructions makes new code visible to instruction fetch, which x86 does by itself.
func syncInstructions([]byte) {}
