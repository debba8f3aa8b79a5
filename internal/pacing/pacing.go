// Package pacing says when Go's collector runs, in a process that is Blazar's own. Nothing else sets that.
// A program that embeds Blazar keeps its own settings.
package pacing

import (
	"runtime"
	"runtime/debug"
	"sync"
)

var state struct {
	sync.Mutex
	isSet bool // by Set, which Start then leaves alone
	// ballast is never touched, so it takes no memory.
	ballast *[12 << 20]byte
}

// Start spaces out the early collections, each of which costs as much as compiling a kernel. The ballast does that,
// but making it would itself start one, so until the first a higher percentage stands in for it.
func Start() {
	const firstPercent = 600
	runtime.AddCleanup(new([32]byte), afterFirstCollection, debug.SetGCPercent(firstPercent))
}

func afterFirstCollection(usualPercent int) {
	state.Lock()
	defer state.Unlock()
	if !state.isSet {
		state.ballast = new([len(state.ballast)]byte)
		debug.SetGCPercent(usualPercent)
	}
}

// Set lets only so much garbage gather, in per cent of the live bytes. It ends all that Start does.
func Set(percent int) {
	state.Lock()
	defer state.Unlock()
	state.isSet, state.ballast = true, nil
	debug.SetGCPercent(percent)
}
