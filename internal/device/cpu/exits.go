package cpu

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
)

// exit is something that native code leaves to Go. It finds its arguments in slots and puts its results there.
// Each type of exit is plain data, and is listed in exitKinds.
type exit interface {
	serve(w *worker, slots []uint64) error
}

// exitTable lists a module's exits by their code.
type exitTable []exit

func (t *exitTable) add(e exit) int64 {
	*t = append(*t, e)
	return int64(len(*t) - 1)
}

// roots counts the live buffers that lead an exit's arguments. The serial number of the activation's
// first array follows them.
type roots int

// collect frees the activation's other arrays, and returns the remaining arguments.
func (n roots) collect(w *worker, slots []uint64) []uint64 {
	w.heap.collect(slots[n], slots[:n])
	return slots[n+1:]
}

type failExit struct{ check device.Check }

func (e failExit) serve(_ *worker, slots []uint64) error {
	numbers := make([]ir.Bits, len(e.check.Types))
	for i := range numbers {
		numbers[i] = ir.Bits(slots[i])
	}
	return e.check.Failure(numbers)
}

// markExit comes before the first array that an activation makes, and releaseExit frees those that it is done with.
type (
	markExit    struct{}
	releaseExit struct{ roots }
)

func (markExit) serve(w *worker, slots []uint64) error {
	slots[0] = w.heap.made
	return nil
}

func (e releaseExit) serve(w *worker, slots []uint64) error {
	e.collect(w, slots)
	return nil
}

type allocExit struct {
	roots
	site   *source.Site
	elem   array.Elem
	rank   int
	zeroed bool
}

func (e allocExit) serve(w *worker, slots []uint64) error {
	shape := make([]int, 0, 4)
	for _, extent := range e.collect(w, slots)[:e.rank] {
		shape = append(shape, int(int32(extent)))
	}
	count, err := array.Count(e.elem, shape)
	if err != nil {
		return &device.Failure{Site: e.site, Message: err.Error()}
	}
	size := count * e.elem.Size()
	storage := w.heap.recycle(size)
	if storage == nil {
		if w.heap.holdsLargeDead() {
			if err := w.drain(); err != nil {
				return err
			}
		}
		if storage, err = array.AllocateUninitialised(size); err != nil {
			return &device.Failure{Site: e.site, Message: err.Error()}
		}
	}
	if w.heap.hold(storage, false); w.profile() != nil {
		w.profile().Allocated(e.site, size)
	}
	bytes := storage.Acquire(array.ForOverwrite) // a recycled array may have a copy on a GPU
	if slots[0] = uint64(storage.Address()); e.zeroed {
		return w.zero(e.site, slots[0], bytes)
	}
	return nil
}

type handleExit struct{}

func (handleExit) serve(w *worker, slots []uint64) error {
	if storage := w.share(slots[0]); storage != nil {
		w.handles.Lock()
		defer w.handles.Unlock()
		w.call.Handles[storage.Address()] = storage
	}
	return nil
}

type serviceExit struct {
	roots
	id              int
	params, results []ir.Type
}

func (e serviceExit) serve(w *worker, slots []uint64) error {
	if err := w.drain(); err != nil {
		return err
	}
	results, err := w.callService(e.id, w.export(e.params, e.collect(w, slots)))
	if err != nil {
		return err
	}
	for i, result := range results {
		if slots[i] = slotOf(result, true); result.Storage != nil {
			w.heap.adopt(result.Storage)
		}
	}
	return nil
}
