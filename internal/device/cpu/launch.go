package cpu

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
)

// launchExit runs a kernel on all threads, now or together with later ones. Its arguments are the
// kernel's, the estimated work and stake, and a footprint for each buffer. Its results are the kernel's, then
// whether launches are still waiting.
type launchExit struct {
	site           *source.Site
	kernel, params int
	number         int // among the kernels
	types          []ir.Type
	reductions     []ir.Op
	buffers        []bufferUse
	waits          bool  // it may share a queue
	together       int64 // iterations that it runs at once: a power of two
	foreseeable    bool  // its estimate of work holds, whatever the data
	repeatable     bool  // its sums into buffers must not depend on the number of threads
}

type bufferUse struct {
	param                int
	elem                 array.Elem
	written, overwritten bool
	// merges is set if each chunk may have its own copy. It has the operation that merges copies, for each column or for all.
	merges []ir.Op
}

func (u bufferUse) isSummed() bool { return len(u.merges) > 0 }

// footprint says that iteration i touches only the bytes from stride*i + lo up to stride*i + hi of the
// buffer at an address. With stride 0 it may touch any. The buffer's size is 0 if it is not known.
type footprint struct {
	address              uint64
	size, stride, lo, hi int64
	written              bool
	// overwrites says that the launch needs nothing that the buffer held, and dies that nothing later does.
	overwrites, dies bool
}

// footprintFields is how many of an exit's arguments describe one footprint.
const footprintFields = 5

// of returns the bytes that some iterations may touch, given a stride.
func (f footprint) of(iterations span) span {
	return span{f.stride*iterations.lo + f.lo, f.stride*(iterations.hi-1) + f.hi}
}

// stage is one launch.
type stage struct {
	*launchExit
	args   []uint64
	lo, hi int64
	// stake is the work of this launch, or of a larger one that comes right after it.
	work, stake float64
	footprints  []footprint
	// granule divides the iterations into chunks. If chunked, each is a call of its own with its own
	// results, which are merged in order: rounding then depends on neither threads nor tiles.
	granule  int64
	chunked  bool
	partials []uint64
	copies   []privateCopies
	done     atomic.Int64 // iterations, counted only while a meter shows them
	// clears makes this stage zero its buffer instead; an iteration is a byte.
	clears bool
}

const (
	// chunksPerWorker evens out iterations of unequal cost, and cores of unequal speed.
	chunksPerWorker = 16
	// mostFixedChunks bounds the chunks of a stage whose rounding depends on them.
	mostFixedChunks = 256
	// vectorGranule keeps the pieces of a long loop to whole vectors and cache lines.
	vectorGranule = 192
)

func (e *launchExit) serve(w *worker, slots []uint64) error {
	s := &stage{launchExit: e, args: slices.Clone(slots[:e.params]), work: math.Float64frombits(slots[e.params])}
	s.stake = math.Float64frombits(slots[e.params+1])
	s.lo, s.hi = int64(int32(slots[paramLo])), int64(int32(slots[paramHi]))
	for k, use := range e.buffers {
		fields := slots[e.params+2+footprintFields*k:]
		f := footprint{
			address: slots[use.param], size: int64(fields[0]), stride: int64(fields[1]), lo: int64(fields[2]), hi: int64(fields[3]),
			written: use.written, overwrites: use.overwritten, dies: ir.Bits(fields[4]).Canonical(ir.Bool) != 0,
		}
		if f.stride > far/4/max(-s.lo, s.hi, 1) {
			f.stride = 0 // the loop goes far beyond any array
		}
		s.footprints = append(s.footprints, f)
	}
	if s.lo < s.hi {
		if err := s.divide(w.device); err != nil {
			return err
		}
		if err := w.submit(s); err != nil {
			return err
		}
	}
	for k, t := range e.types {
		total := ir.Identity(e.reductions[k], t)
		for at := k; at < len(s.partials); at += len(e.types) {
			total = ir.Eval(e.reductions[k], t, t, ir.Bits(s.partials[at]).Canonical(t), total, 0)
		}
		slots[k] = uint64(total)
	}
	slots[len(e.types)] = uint64(ir.BoolBits(len(w.queue.stages) > 0))
	return nil
}

// pieces returns into how many pieces, up to most, the work is worth dividing.
func (s *stage) pieces(d *Device, most int) int64 {
	if s.work < d.launchWork {
		return 1
	}
	return int64(min(float64(most), 2*s.work/d.launchWork))
}

// strips returns into how many strips to cut a queue that starts with this stage. Each seam costs, so a worker
// gets a second strip, which evens out their speeds, only if they are long.
func (s *stage) strips(d *Device) int {
	const longStrip = 16 // launches
	workers, launches := d.pool.Workers(), s.stake/d.launchWork
	if launches >= longStrip*2*float64(workers) {
		return 2 * workers
	}
	return min(workers, max(int(4*launches), 2))
}

// lengthOf returns the iterations in each of so many pieces.
func (s *stage) lengthOf(pieces int64) int64 {
	length := (s.hi - s.lo + pieces - 1) / pieces
	length += -length & (s.together - 1)
	if length > 8*vectorGranule {
		length += vectorGranule - 1 - (length-1)%vectorGranule
	}
	return length
}

func (s *stage) chunks() int { return int((s.hi - s.lo + s.granule - 1) / s.granule) }

// divide chooses the granule, and makes room for what the chunks produce.
func (s *stage) divide(d *Device) error {
	// Chunks are finer than threads alone need, so that they also fit into tiles.
	const finer = 4
	wanted := s.pieces(d, mostFixedChunks/finer)
	if wanted > 1 {
		wanted *= finer
	}
	pieces, private := s.planCopies(d, wanted)
	s.args[paramExclusive] = uint64(ir.BoolBits(private))
	s.chunked = len(s.reductions) > 0 || private
	switch {
	case s.chunked:
		s.granule = s.lengthOf(pieces)
		s.partials = make([]uint64, s.chunks()*len(s.types))
	case s.hi-s.lo > 256*vectorGranule:
		s.granule = vectorGranule
	default:
		s.granule = s.together
	}
	if private && s.chunks() > 1 {
		return s.allocateCopies(d.spares)
	}
	return nil
}

// drainExit runs the launches that are waiting.
type drainExit struct{}

func (drainExit) serve(w *worker, _ []uint64) error { return w.drain() }
