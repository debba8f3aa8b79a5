//go:build linux || darwin

package exec

// syncInstructions makes new code visible to instruction fetch, on every core.
//
//go:noescape
func syncInstructions(code []byte)
