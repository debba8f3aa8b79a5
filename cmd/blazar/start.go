package main

import (
	"runtime"
	"runtime/debug"

	_ "github.com/blazar-lang/blazar/internal/prefault" // for a faster start
)

// ballast is never touched, so it takes no memory.
var ballast []byte

// postponeCollection spaces out Go's early collections, each of which costs as much as compiling a kernel. The ballast
// does that, but making it would itself start one, so until the first a higher percentage stands in for it.
func postponeCollection() {
	const ballastBytes, firstPercent = 12 << 20, 600
	usual := debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new([32]byte), func(percent int) {
		ballast = make([]byte, ballastBytes)
		debug.SetGCPercent(percent)
	}, usual)
}
