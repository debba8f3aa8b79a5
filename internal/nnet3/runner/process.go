package runner

import (
	"runtime"
	"runtime/debug"
)

// garbagePercent is of a heap that is nearly all weights and batches, and so is quickly collected.
const garbagePercent = 3

// TuneProcess suits Go's runtime to a process that will do little but stream, until it calls restore. It is best called
// after New, whose garbage it gives back to the system.
func TuneProcess() (restore func()) {
	// With one processor to spare, Go leaves the others to the goroutines that are in native code.
	percent, processors := debug.SetGCPercent(garbagePercent), runtime.GOMAXPROCS(runtime.GOMAXPROCS(0)+1)
	debug.FreeOSMemory()
	return func() {
		debug.SetGCPercent(percent)
		runtime.GOMAXPROCS(processors)
	}
}
