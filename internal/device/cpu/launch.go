package cpu

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/ir"
)

// launchExit shares a kernel's iterations among threads. Its arguments are the kernel's, then the estimated work.
type launchExit struct {
	kernel, params int
	types          []ir.Type
	reductions     []ir.Op
}

const (
	// chunksPerWorker evens out iterations of unequal cost, and cores of unequal speed.
	chunksPerWorker = 16
	// reductionChunks does not depend on the number of threads, so neither does a rounded sum.
	reductionChunks = 256
	// chunkGranule keeps the chunks of a long loop to whole vectors and cache lines.
	chunkGranule = 192
)

// chunkLength returns how many of so many iterations make one chunk.
func (e launchExit) chunkLength(d *Device, trips int64, work float64) int64 {
	most := float64(chunksPerWorker * d.pool.Workers())
	if len(e.reductions) > 0 {
		most = reductionChunks
	}
	length := int64(math.Ceil(float64(trips) / min(most, 2*work/d.launchWork)))
	if length > 4*chunkGranule {
		length += chunkGranule - 1 - (length-1)%chunkGranule
	}
	return length
}

func (e launchExit) serve(host *worker, slots []uint64) error {
	l := launch{launchExit: e, host: host, args: slots[:e.params], lo: int64(int32(slots[0])), hi: int64(int32(slots[1]))}
	l.length = e.chunkLength(host.device, l.hi-l.lo, math.Float64frombits(slots[e.params]))
	chunks := int((l.hi - l.lo + l.length - 1) / l.length)
	l.partials = make([]uint64, chunks*len(e.types))
	l.members = make([]member, min(chunks, host.device.pool.Workers()))
	l.failedAt.Store(math.MaxInt64)
	host.device.pool.Run(chunks, l.runChunk)
	for i := range l.members {
		if m := &l.members[i]; m.thread != nil {
			m.finish()
		}
	}
	if l.failure != nil {
		return l.failure
	}
	for k, t := range e.types {
		total := ir.Identity(e.reductions[k], t)
		for chunk := range chunks {
			total = ir.Eval(e.reductions[k], t, t, ir.Bits(l.partials[chunk*len(e.types)+k]).Canonical(t), total, 0)
		}
		slots[k] = uint64(total)
	}
	return nil
}

// launch is one parallel run of a kernel.
type launch struct {
	launchExit
	host           *worker
	args           []uint64
	lo, hi, length int64
	partials       []uint64
	members        []member

	// The lowest chunk that fails decides the error. Higher ones are abandoned, and lower ones run on.
	failing  sync.Mutex
	failedAt atomic.Int64
	failure  error
}

type member struct {
	worker
	args  []uint64
	chunk atomic.Int64 // 1 + the latest; published after the worker has its thread
}

func (l *launch) runChunk(index, chunk int) {
	m := &l.members[index]
	if m.thread == nil {
		m.run, m.ctx, m.parent, m.args = l.host.run, l.host.ctx, l.host, slices.Clone(l.args)
		if err := m.start(); err != nil {
			l.fail(chunk, err)
			return
		}
	}
	if m.chunk.Store(int64(chunk) + 1); int64(chunk) > l.failedAt.Load() {
		return
	}
	first := l.lo + int64(chunk)*l.length
	m.args[0], m.args[1] = uint64(first), uint64(min(first+l.length, l.hi))
	if err := m.invoke(l.kernel, m.args, l.partials[chunk*len(l.types):][:len(l.types)]); err != nil {
		l.fail(chunk, err)
	}
}

func (l *launch) fail(chunk int, err error) {
	l.failing.Lock()
	defer l.failing.Unlock()
	if int64(chunk) > l.failedAt.Load() {
		return
	}
	l.failure = err
	l.failedAt.Store(int64(chunk))
	for i := range l.members {
		if m := &l.members[i]; m.chunk.Load() > int64(chunk)+1 {
			m.thread.Interrupt()
		}
	}
}
