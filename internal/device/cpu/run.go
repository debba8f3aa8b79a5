package cpu

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/ir"
)

// run is one call of an executable.
type run struct {
	*executable
	call    *device.Call
	guest   Guest      // or nil
	handles sync.Mutex // guards call.Handles
}

// worker is a native thread in a run: the caller's, or one that a launch has forked.
type worker struct {
	*run
	ctx    context.Context
	parent *worker // waits while this one works
	thread *exec.Thread
	heap   heap
	queue  queue
	crew   []member // that run its launches
	// stopWatching ends the link from the context to the thread, and reports whether it never fired.
	stopWatching func() bool
}

func (e *executable) Run(ctx context.Context, call *device.Call) ([]device.Value, error) {
	return e.runWith(ctx, call, nil)
}

func (e *executable) runWith(ctx context.Context, call *device.Call, guest Guest) ([]device.Value, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w := &worker{run: &run{executable: e, call: call, guest: guest}, ctx: ctx}
	if err := w.start(); err != nil {
		return nil, err
	}
	defer w.finish()
	w.attachProbe(theHost)
	slots := make([]uint64, max(len(call.Args), len(e.results)))
	for i, arg := range call.Args {
		slots[i] = slotOf(arg, guest == nil)
	}
	if guest == nil {
		for _, storage := range call.Handles {
			storage.Acquire(array.ForWrite)
		}
	}
	for _, i := range call.Given {
		w.heap.hold(call.Args[i].Storage, true)
		call.Args[i].Storage = nil
	}
	err := w.invoke(0, slots[:len(call.Args)], slots[:len(e.results)])
	// A launch that is still waiting comes before whatever stopped the host code.
	if err = cmp.Or(w.drain(), err); err != nil {
		return nil, err
	}
	return w.export(e.results, slots), nil
}

func (w *worker) start() (err error) {
	if w.thread, err = exec.NewThread(); err != nil {
		return err
	}
	w.heap = heap{spares: w.device.spares}
	w.stopWatching = context.AfterFunc(w.ctx, w.thread.Interrupt)
	return nil
}

func (w *worker) dismissCrew() {
	for i := range w.crew {
		if m := &w.crew[i]; m.thread != nil {
			m.finish()
		}
	}
	w.crew = nil
}

func (w *worker) finish() {
	w.dismissCrew()
	w.heap.collect(0, nil)
	if w.stopWatching() {
		w.thread.Release()
	}
}

// invoke runs a function to its end, serving its exits.
func (w *worker) invoke(function int, args, results []uint64) error {
	err := w.thread.Call(w.program, function, args, results, func(code int, slots []uint64) error {
		return w.exits[code].serve(w, slots)
	})
	if overflow, ok := errors.AsType[*exec.OverflowError](err); ok {
		return device.TooDeep(&ir.Func{Site: overflow.Func.Site})
	}
	if errors.Is(err, exec.ErrInterrupted) && w.ctx.Err() != nil {
		return w.ctx.Err()
	}
	return err
}

// slotOf returns a value as native code holds it.
func slotOf(v device.Value, acquire bool) uint64 {
	if v.Storage == nil {
		return uint64(v.Bits)
	}
	if acquire {
		v.Storage.Acquire(array.ForWrite)
	}
	return uint64(v.Storage.Address())
}

// export returns the values in slots for Go code, which may keep them.
func (w *worker) export(types []ir.Type, slots []uint64) []device.Value {
	values := make([]device.Value, len(types))
	for i, t := range types {
		if t.Kind == ir.KindBuffer {
			values[i].Storage = w.share(slots[i])
		} else {
			values[i].Bits = ir.Bits(slots[i]).Canonical(t)
		}
	}
	return values
}

// share returns the storage at an address, and keeps it from ever being reused.
func (w *worker) share(address uint64) *array.Storage {
	w.handles.Lock()
	defer w.handles.Unlock()
	for owner := w; owner != nil; owner = owner.parent {
		if held := owner.heap.find(address); held != nil {
			held.shared = true
			return held.storage
		}
	}
	for _, arg := range w.call.Args {
		if arg.Storage != nil && uint64(arg.Storage.Address()) == address {
			return arg.Storage
		}
	}
	return w.call.Handles[uintptr(address)]
}
