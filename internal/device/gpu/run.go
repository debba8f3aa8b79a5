package gpu

import (
	"cmp"
	"context"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/mapping"
	"github.com/blazar-lang/blazar/internal/source"
)

// run is one call of an executable. It is the guest of the CPU device.
type run struct {
	*executable
	ctx  context.Context
	call device.Call

	// report is where its kernels leave results and failures. It is made when first needed.
	report *block
	// unsettled counts the launches since one that may fail or never end, and latest is where that stands.
	unsettled int
	latest    *source.Site
	// handlesHeld says that all buffers with a handle are the host's to write.
	handlesHeld bool
	job         job
}

func (e *executable) Run(ctx context.Context, call *device.Call) ([]device.Value, error) {
	if !e.hasExits {
		return e.host.Run(ctx, call)
	}
	r := &run{executable: e, ctx: ctx, call: *call}
	r.call.Args = append(slices.Clip(call.Args), device.Value{Storage: copiesExist()})
	r.receiveZeros()
	for _, i := range call.Given {
		call.Args[i].Storage = nil
	}
	results, err := cpu.RunWithGuest(ctx, e.host, &r.call, r)
	// A launch that is still under way comes before whatever stopped the host code.
	if err = cmp.Or(r.settle(), err); r.report != nil {
		e.device.card.returnReport(*r.report, err == nil)
	}
	if err != nil {
		return nil, err
	}
	return results, nil
}

// receiveZeros looks after the arrays that are known to be zeros. Host code tells only a mirror of its writes, so they
// get one, or are no longer known to be.
func (r *run) receiveZeros() {
	card := r.device.card
	receive := func(storage *array.Storage) {
		switch {
		case storage == nil || !storage.IsUntouched():
		case card.info.Load() != nil:
			card.noteZeros(storage)
		default:
			storage.Acquire(array.ForWrite)
		}
	}
	for _, arg := range r.call.Args {
		receive(arg.Storage)
	}
	for _, storage := range r.call.Handles {
		receive(storage)
	}
}

// settle waits for the launches that may fail, and returns the first failure.
func (r *run) settle() error {
	if r.unsettled == 0 {
		return nil
	}
	_, err := r.readReport(mapping.FailureBytes)
	return err
}

// readReport returns the start of the report, or the failure that it tells of.
func (r *run) readReport(size int) ([]byte, error) {
	r.unsettled = 0
	report, err := r.device.card.read(r.ctx, r, r.report.memory, size)
	if err != nil {
		return nil, err
	}
	if serial, failed := mapping.Failed(report); failed {
		return nil, r.launches[serial%mostLaunchSites].kernel.Failure(report)
	}
	return report, nil
}

// Progress implements progress.Kernel. A GPU does not tell how far it is.
func (r *run) Progress() (*source.Site, float64) { return r.latest, 0 }

// Serve implements cpu.Guest.
func (r *run) Serve(host cpu.Host, id int, args []device.Value) ([]device.Value, error) {
	if err := r.settle(); err != nil {
		return nil, err
	}
	before := r.device.card.launched.Load()
	results, err := r.call.Serve(id, args)
	if err == nil && r.device.card.launched.Load() != before {
		// The service has run compiled code, which may have taken what the host code believes it holds.
		err = r.acquireAll(host.Reachable())
	}
	r.handlesHeld = false
	return results, err
}

// Exit implements cpu.Guest.
func (r *run) Exit(host cpu.Host, number int, slots []uint64) error {
	if number >= firstLaunch {
		return r.launch(host, number-firstLaunch, slots)
	}
	if number == exitHandles {
		return r.acquireHandles()
	}
	storage := host.Storage(slots[0])
	switch {
	case storage == nil:
		return nil
	case number == exitAcquire:
		return r.acquire(storage, array.Access(slots[1]))
	case number == exitFresh:
		r.device.card.forget(storage)
		return nil
	}
	m := mirrorOf(storage)
	if m == nil {
		return nil
	}
	size := int(int32(slots[2]))
	offset := int(int32(slots[1])) * size
	if number == exitSend {
		return m.send(storage.Unacquired(), offset, size)
	}
	if err := r.settleFor(m); err != nil {
		return err
	}
	return m.fetch(storage.Unacquired(), offset, size)
}

// settleFor keeps host code from reading what a failed launch has left.
func (r *run) settleFor(m *mirror) error {
	if m.where() != onDevice {
		return nil
	}
	if err := r.settle(); err != nil {
		return err
	}
	return m.card.catchUp(r.ctx, r)
}

func (r *run) acquire(storage *array.Storage, access array.Access) error {
	m := mirrorOf(storage)
	if m == nil {
		return nil
	}
	if err := r.settleFor(m); err != nil {
		return err
	}
	return m.yield(storage.Unacquired(), access)
}

func (r *run) acquireAll(storages []*array.Storage) error {
	for _, storage := range storages {
		if err := r.acquire(storage, array.ForWrite); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) acquireHandles() error {
	if r.handlesHeld {
		return nil
	}
	for _, storage := range r.call.Handles {
		if err := r.acquire(storage, array.ForWrite); err != nil {
			return err
		}
	}
	r.handlesHeld = true
	return nil
}
