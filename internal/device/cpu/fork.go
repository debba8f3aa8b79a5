package cpu

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/progress"
	"github.com/blazar-lang/blazar/internal/source"
)

// submit runs a stage after those that are waiting, or lets it wait with them.
func (w *worker) submit(s *stage) error {
	strips := s.strips(w.device)
	if !s.waits || len(w.queue.stages) == 0 || !w.queue.add(s, strips) {
		if err := w.drain(); err != nil {
			return err
		}
		w.queue.add(s, strips)
		if !s.waits || s.stake < w.device.launchWork {
			return w.drain()
		}
	}
	if len(s.reductions) > 0 || len(w.queue.stages) == maxStages {
		return w.drain()
	}
	w.heap.awaited = true
	return nil
}

// drain runs the stages that are waiting.
func (w *worker) drain() error {
	if len(w.queue.stages) == 0 {
		return nil
	}
	if w.crew == nil {
		w.crew = make([]member, w.device.pool.Workers())
	}
	f := fork{queue: w.queue, host: w, members: w.crew}
	w.queue = queue{}
	f.failedAt.Store(math.MaxInt64)
	bytes := f.bytes()
	for index, s := range f.stages {
		if !s.clears {
			s.args[paramStream] = uint64(ir.BoolBits(bytes >= w.device.streamBytes && !f.sharesWritten(index)))
			s.args[paramPrefetch] = uint64(ir.BoolBits(bytes >= w.device.streamBytes && f.readsFirst(index)))
		}
	}
	if meter := progress.From(w.ctx); meter != nil && w.parent == nil {
		f.shown = true
		meter.Watch(&f)
		defer meter.Unwatch(&f)
	}
	if f.profile = w.profile(); f.profile != nil {
		defer f.report(f.profile.Now())
	}
	if len(f.stages) == 1 {
		f.runAlone()
	} else {
		f.runTiled(bytes)
	}
	for _, s := range f.stages {
		for _, copies := range s.copies {
			copies.merge()
			w.device.spares.put(copies.storage)
		}
	}
	if w.heap.release(); f.failure != nil {
		w.dismissCrew() // some may stand interrupted, and a member goes on with the calls before its failure
	}
	return f.failure
}

// fork is one parallel run of a queue.
type fork struct {
	queue
	host    *worker
	members []member
	profile *record.Region // nil unless it is profiled
	shown   bool           // on a progress meter

	// The failure that running in order would meet first decides the error. Later work is abandoned,
	// and earlier work runs on.
	failing  sync.Mutex
	failedAt atomic.Int64
	failure  error
}

type member struct {
	worker
	args      []uint64
	windows   []*window       // of the strip that it is running
	timesheet timesheet       // of a profiled fork
	at        atomic.Int64    // the order of its latest call; published after the worker has its thread
	_         [cacheLine]byte // keeps neighbours from sharing a line
}

// share runs some pieces of work on the threads that the call may use.
func (f *fork) share(pieces int, work func(worker, piece int)) {
	if !f.host.call.Alone {
		f.host.device.pool.Run(pieces, work)
		return
	}
	for piece := range pieces {
		work(0, piece)
	}
}

func (f *fork) runAlone() {
	s, d := f.stages[0], f.host.device
	length := s.granule
	if !s.chunked {
		workers := int64(d.pool.Workers())
		pieces := s.pieces(d, chunksPerWorker*d.pool.Workers())
		if pieces > workers {
			pieces -= pieces % workers // an odd one out would keep all others waiting
		}
		length = s.lengthOf(pieces)
	}
	f.share(int((s.hi-s.lo+length-1)/length), func(worker, piece int) {
		first := s.lo + int64(piece)*length
		f.timed(worker, 0, span{first, min(first+length, s.hi)})
	})
}

func (f *fork) runTiled(bytes int64) {
	d := f.host.device
	tiles := 1 + bytes/int64(len(f.strips))/d.tileBytes
	temporaries := f.temporaries()
	f.share(len(f.strips), func(worker, i int) {
		m := &f.members[worker]
		m.windows = f.openWindows(f.strips[i], temporaries)
		f.sweep(f.strips[i], min(tiles, maxTiles), m.windows, func(index int, iterations span) { f.timed(worker, index, iterations) })
		for _, w := range m.windows {
			w.close()
		}
		m.windows = nil
	})
	seams := len(f.strips) + 1
	if f.seamsAreApart() {
		f.share(seams, func(worker, i int) {
			for index := range f.stages {
				f.timed(worker, index, f.seam(i, index))
			}
		})
		return
	}
	for index := range f.stages {
		f.share(seams, func(worker, i int) { f.timed(worker, index, f.seam(i, index)) })
	}
}

// maxTiles bounds the sweep of a strip whose footprints claim far more than its arrays hold.
const maxTiles = 1 << 16

// run runs some iterations of a stage.
func (f *fork) run(worker, index int, iterations span) {
	s := f.stages[index]
	for first := iterations.lo; first < iterations.hi; {
		end := iterations.hi
		if s.chunked {
			end = min(first+s.granule, end)
		}
		order := int64(index)<<33 | (first - s.lo)
		if err := f.call(worker, index, order, span{first, end}); err != nil {
			f.fail(order, err)
		}
		if f.shown {
			s.done.Add(end - first)
		}
		first = end
	}
}

// locate returns the address at which some iterations of a stage find its k-th buffer.
func (f *fork) locate(m *member, index, k int, iterations span) uint64 {
	use := f.stages[index].footprints[k]
	for _, w := range m.windows {
		if w.buffer == f.buffers[index][k] {
			return w.admit(use, iterations)
		}
	}
	return use.address
}

// briefWork takes a few milliseconds at most.
const briefWork = 1 << 25

func (f *fork) call(worker, index int, order int64, iterations span) error {
	s, m := f.stages[index], &f.members[worker]
	if s.clears {
		clear(bytesAt(f.locate(m, index, 0, iterations)+uint64(iterations.lo), int(iterations.hi-iterations.lo)))
		return f.host.ctx.Err()
	}
	if m.thread == nil {
		m.run, m.ctx, m.parent = f.host.run, f.host.ctx, f.host
		if err := m.start(); err != nil {
			return err
		}
		m.attachProbe(worker)
	}
	if m.at.Store(order); f.failedAt.Load() != math.MaxInt64 && !f.outlivesFailure(m, order) {
		return nil
	}
	if err := m.ctx.Err(); err != nil {
		return err // short calls never poll
	}
	m.args = append(m.args[:0], s.args...)
	m.args[paramLo], m.args[paramHi] = uint64(iterations.lo), uint64(iterations.hi)
	for k, use := range s.buffers {
		m.args[use.param] = f.locate(m, index, k, iterations)
	}
	chunk := int((iterations.lo - s.lo) / s.granule)
	for _, copies := range s.copies {
		m.args[copies.use.param] = copies.address(chunk)
	}
	m.thread.Brief = s.foreseeable && s.work*float64(iterations.hi-iterations.lo) < briefWork*float64(s.hi-s.lo)
	return m.invoke(s.kernel, m.args, s.partials[chunk*len(s.types):][:len(s.types)])
}

// outlivesFailure reports whether a call comes before the failure and so must still run. The member may have
// been interrupted in a later one.
func (f *fork) outlivesFailure(m *member, order int64) bool {
	f.failing.Lock()
	defer f.failing.Unlock()
	if order > f.failedAt.Load() {
		return false
	}
	m.thread.Resume()
	return true
}

func (f *fork) fail(order int64, err error) {
	f.failing.Lock()
	defer f.failing.Unlock()
	if order > f.failedAt.Load() {
		return
	}
	f.failure = err
	f.failedAt.Store(order)
	// Whoever is further on may never finish.
	for i := range f.members {
		if m := &f.members[i]; m.at.Load() > order {
			m.thread.Interrupt()
		}
	}
}

// zero clears a new array, in step with the waiting launches that may still use its memory.
func (w *worker) zero(site *source.Site, address uint64, bytes []byte) error {
	if len(bytes) == 0 || float64(len(bytes)) < w.device.launchWork && !slices.Contains(w.queue.addresses, address) {
		clear(bytes)
		return nil
	}
	s := &stage{launchExit: &launchExit{site: site, together: cacheLine}, hi: int64(len(bytes)), work: float64(len(bytes)), stake: float64(len(bytes)), granule: cacheLine, clears: true}
	s.footprints = []footprint{{address: address, size: s.hi, stride: 1, hi: 1, written: true, overwrites: true}}
	// Native code knows that something waits only if a launch has told it so.
	s.waits = len(w.queue.stages) > 0
	return w.submit(s)
}
