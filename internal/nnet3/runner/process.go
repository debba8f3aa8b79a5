package runner

import (
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/pacing"
)

// The garbage that may gather while compiling, and later beside the weights and batches, which are quickly collected.
const (
	compilingPercent = 50
	streamingPercent = 3
)

var (
	ownsProcess    atomic.Bool
	spareProcessor sync.Once
)

// OwnProcess says that the process does nothing but run a network, so that New may suit Go's runtime to that.
func OwnProcess() {
	ownsProcess.Store(true)
	pacing.Set(compilingPercent)
}

// afterCompiling gives back what the compiler has used, before the weights and batches take their memory.
func afterCompiling() {
	if !ownsProcess.Load() {
		return
	}
	// With one processor to spare, Go leaves the others to the goroutines that are in native code.
	spareProcessor.Do(func() { runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1) })
	releaseGarbage()
	pacing.Set(streamingPercent)
}

// releaseGarbage keeps the next large block from coming on top of freed ones.
func releaseGarbage() {
	if ownsProcess.Load() {
		debug.FreeOSMemory()
	}
}
