package cpu

import (
	"context"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Guest is another device, whose host code this one runs. Before Compile it puts exits of its own into the entry
// function, with LeaveToGuest. It alone acquires the arguments of the call.
type Guest interface {
	// Exit serves one of its exits. It finds the arguments in slots, with unspecified bits above their
	// width, and puts the results there.
	Exit(host Host, number int, slots []uint64) error
	// Serve takes the place of Call.Serve.
	Serve(host Host, id int, args []device.Value) ([]device.Value, error)
}

// Host is a call that waits for its guest.
type Host interface {
	// Storage returns the memory behind a buffer, or nil for an empty constant.
	Storage(address uint64) *array.Storage
	// Reachable returns all the memory that the code may still use.
	Reachable() []*array.Storage
	// Drain runs the launches that are waiting on the CPU.
	Drain() error
}

// LeaveToGuest emits an exit that Guest.Exit serves.
func LeaveToGuest(b *ir.Builder, number int, results []ir.Type, args ...*ir.Value) []*ir.Value {
	return b.EmitCall(ir.OpExit, results, int64(-1-number), nil, args...)
}

// RunWithGuest is Run for an executable of this device that has exits to a guest.
func RunWithGuest(ctx context.Context, e device.Executable, call *device.Call, guest Guest) ([]device.Value, error) {
	return e.(*executable).runWith(ctx, call, guest)
}

// MostWork bounds the simple operations that a loop runs.
func MostWork(loop *ir.Value) float64 { return mostWork(loop) }

// EstimateWork emits, in front of an old loop, about how many simple operations it will run, as an f64.
func EstimateWork(r *ir.Rewriter, loop *ir.Value) *ir.Value { return estimateWork(r, loop) }

type guestExit struct{ number int }

func (e guestExit) serve(w *worker, slots []uint64) error {
	return w.guest.Exit(host{w}, e.number, slots)
}

// callService calls a service, through the guest if there is one.
func (w *worker) callService(id int, args []device.Value) ([]device.Value, error) {
	if w.guest != nil {
		return w.guest.Serve(host{w}, id, args)
	}
	return w.call.Serve(id, args)
}

type host struct{ w *worker }

func (h host) Drain() error { return h.w.drain() }

func (h host) Storage(address uint64) *array.Storage {
	if held := h.w.heap.find(address); held != nil {
		return held.storage
	}
	return h.w.share(address) // which Go code holds already
}

func (h host) Reachable() []*array.Storage {
	var all []*array.Storage
	for _, held := range h.w.heap.held {
		all = append(all, held.storage)
	}
	for _, arg := range h.w.call.Args {
		if arg.Storage != nil {
			all = append(all, arg.Storage)
		}
	}
	for _, storage := range h.w.call.Handles {
		all = append(all, storage)
	}
	return all
}
