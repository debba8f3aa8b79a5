package exec

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// stackMargin lies below the limit, for what a call pushes before the callee tests it.
const stackMargin = 4096

// ErrInterrupted is returned by a call that polled after Interrupt.
var ErrInterrupted = errors.New("interrupted")

// OverflowError says that the stack had no room for a function's frame.
type OverflowError struct{ Func Func }

func (e *OverflowError) Error() string { return "stack overflow in " + e.Func.Name }

// Service handles an exit. It finds the arguments at the start of slots, with unspecified bits above a
// 32-bit value, and writes the results there. An error abandons the call.
type Service func(code int, slots []uint64) error

// Thread is a stack on which one call runs at a time. A Service that calls native code takes another.
type Thread struct {
	// Brief promises that calls end soon. They then keep their place in Go's scheduler, and so may hold up a collection.
	// Otherwise its monitor, finding every processor taken, wakes thousands of times a second to hand them on.
	Brief bool

	memory  []byte // the stack, then the context
	context *context
	probe   []int64
}

var idleThreads sync.Pool

// NewThread returns a thread that is not interrupted, reusing a released one if it can.
func NewThread() (*Thread, error) {
	if t, ok := idleThreads.Get().(*Thread); ok {
		t.context.interrupt.Store(0)
		t.Brief = false
		return t, nil
	}
	memory, err := mapSparse(stackBytes() + int(unsafe.Sizeof(context{})))
	if err != nil {
		return nil, fmt.Errorf("making a stack for native code: %w", err)
	}
	t := &Thread{memory: memory, context: (*context)(unsafe.Pointer(&memory[stackBytes()]))}
	t.context.stackLimit = uintptr(unsafe.Pointer(&memory[stackMargin]))
	runtime.AddCleanup(t, unmap, memory)
	return t, nil
}

// SetProbe names the memory that profiled code writes, and clears its first word.
func (t *Thread) SetProbe(probe []int64) {
	atomic.StoreInt64(&probe[0], 0)
	t.probe, t.context.probe = probe, uintptr(unsafe.Pointer(&probe[0]))
}

// Release offers the thread for reuse. Nothing may call or interrupt it afterwards.
func (t *Thread) Release() { idleThreads.Put(t) }

// Interrupt makes the running call, and all later ones, return ErrInterrupted at their next poll. Any
// goroutine may use it.
func (t *Thread) Interrupt() {
	t.context.interrupt.Store(1)
	runtime.KeepAlive(t)
}

// Resume undoes Interrupt for the calls that follow.
func (t *Thread) Resume() { t.context.interrupt.Store(0) }

// Call runs the function with index fn and fills results, which may overlap args. The bits above a 32-bit
// argument or Bool are ignored, and those above a 32-bit result are unspecified.
func (t *Thread) Call(p *Program, fn int, args, results []uint64, serve Service) error {
	f := &p.funcs[fn]
	if f.Entry < 0 || len(args) != f.Params || len(results) != f.Results {
		panic(fmt.Sprintf("exec: cannot call %s with %d arguments and %d results", f.Name, len(args), len(results)))
	}
	defer runtime.KeepAlive(p)
	defer runtime.KeepAlive(t)
	c := t.context
	copy(c.slots[:], args)
	resume := run
	if t.Brief {
		resume = enter
	}
	for resume(c, uintptr(unsafe.Pointer(&p.pages[f.Entry]))); c.status >= 0; resume(c, 0) {
		if err := serve(int(c.status), c.slots[:p.slots]); err != nil {
			return err
		}
	}
	switch c.status {
	case statusReturned:
		copy(results, c.slots[:])
		return nil
	case StatusInterrupted:
		return ErrInterrupted
	default:
		discard(t.memory[:stackBytes()])
		return &OverflowError{p.funcs[StatusOverflow-c.status]}
	}
}
