package main

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"

	_ "github.com/blazar-lang/blazar/internal/prefault" // for a faster start
)

// ballast is never touched, so it takes no memory.
var ballast atomic.Pointer[[ballastBytes]byte]

const ballastBytes = 12 << 20

// postponeCollection spaces out Go's early collections, each of which costs as much as compiling a kernel. The ballast
// does that, but making it would itself start one, so until the first a higher percentage stands in for it.
func postponeCollection() {
	const firstPercent = 600
	usual := debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new([32]byte), func(percent int) {
		ballast.Store(new([ballastBytes]byte))
		debug.SetGCPercent(percent)
	}, usual)
}
