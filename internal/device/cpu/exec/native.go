//go:build (linux || darwin || windows) && (amd64 || arm64)

package exec

import _ "unsafe" // for go:linkname

// Available reports whether this system can run generated code.
const Available = true

//go:linkname entersyscall runtime.entersyscall
func entersyscall()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// enter switches to the thread's stack, whose top is c. It calls entry, or with entry 0 resumes the code that
// last left, and comes back when that code returns or leaves.
//
//go:noescape
func enter(c *context, entry uintptr)

// run is enter as the scheduler must see it. The stack may not grow between the two runtime calls.
//
//go:nosplit
//go:norace
func run(c *context, entry uintptr) {
	entersyscall()
	enter(c, entry)
	exitsyscall()
}
