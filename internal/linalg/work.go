package linalg

import (
	"context"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
)

// job is one operation, and the memory that lasts as long as it does.
type job struct {
	ctx     context.Context
	kernels *Kernels // or nil
	failure atomic.Pointer[error]

	// The arena grows between jobs to what the last one asked for. What does not fit is allocated piece by piece.
	arena  []float64
	asked  atomic.Int64
	mutex  sync.Mutex
	pieces [][]float64
}

// work is one thread's part in a job.
type work struct {
	*job
	// threads is how many it may use.
	threads int
	args    []uint64
	scratch [scratchSlots][]float64
}

// The uses of a thread's scratch memory.
const (
	forPacking = iota
	forSums
	forMixedSums
	forPiece
	scratchSlots
)

const (
	// lineNumbers fill a cache line.
	lineNumbers = 8
	// largestArena is the most numbers that are kept for the next job, until the collector takes them.
	largestArena = 8 << 20
)

var idleJobs, idleWork sync.Pool

// abort is the panic that unwinds a thread once its job has failed.
type abort struct{}

func perform(ctx context.Context, kernels *Kernels, body func(w *work)) error {
	j, ok := idleJobs.Get().(*job)
	if !ok {
		j = &job{}
	}
	j.ctx, j.kernels = ctx, kernels
	threads := 1
	if kernels != nil {
		kernels.start()
		threads = kernels.machine.Workers
	}
	j.run(threads, func(w *work) {
		if asked := int(j.asked.Swap(0)); asked > len(j.arena) && asked <= largestArena {
			j.arena = w.allocate(asked)
		}
		body(w)
	})
	failure := j.failure.Swap(nil)
	j.ctx, j.kernels, j.pieces = nil, nil, nil
	if idleJobs.Put(j); failure != nil {
		return *failure
	}
	return nil
}

func (j *job) run(threads int, body func(w *work)) {
	w, ok := idleWork.Get().(*work)
	if !ok {
		w = &work{}
	}
	w.job, w.threads = j, threads
	defer func() {
		w.job = nil
		idleWork.Put(w)
		if r := recover(); r != nil && r != (abort{}) {
			panic(r)
		}
	}()
	body(w)
}

// fail ends the job. It does not return.
func (w *work) fail(err error) {
	w.failure.CompareAndSwap(nil, &err)
	panic(abort{})
}

// poll ends the job if it has been cancelled, or has failed on another thread.
func (w *work) poll() {
	if err := w.ctx.Err(); err != nil {
		w.fail(err)
	}
	if w.failure.Load() != nil {
		panic(abort{})
	}
}

// sharedWork is the fewest simple operations that are worth handing to another thread.
const sharedWork = 1 << 13

// each calls body for so many pieces, which together take some number of simple operations.
func (w *work) each(pieces, operations int, body func(w *work, piece int)) {
	if w.threads == 1 || pieces == 1 || operations < 2*sharedWork {
		for piece := range pieces {
			w.poll()
			body(w, piece)
		}
		return
	}
	j, threads := w.job, ceilDiv(w.threads, pieces)
	w.kernels.host.Share(pieces, func(_, piece int) { j.run(threads, func(w *work) { w.poll(); body(w, piece) }) })
	w.poll()
}

// ranges divides some items of equal cost among the threads.
func (w *work) ranges(items, cost int, body func(w *work, lo, hi int)) {
	pieces := min(2*w.threads, items, items*cost/sharedWork)
	if w.threads == 1 || pieces < 2 {
		body(w, 0, items)
		return
	}
	w.each(pieces, items*cost, func(w *work, piece int) { body(w, items*piece/pieces, items*(piece+1)/pieces) })
}

func (w *work) allocate(numbers int) []float64 {
	if _, err := array.Count(array.Float64, []int{numbers}); err != nil {
		w.fail(err) // a kernel's offsets have 32 bits
	}
	storage, err := array.AllocateUninitialised(8 * max(numbers, lineNumbers))
	if err != nil {
		w.fail(err)
	}
	return reinterpret[float64](storage.Acquire(array.ForOverwrite))
}

// uninitialised returns memory that lasts for the job.
func uninitialised[T number | int](w *work, count int) []T {
	numbers := roundUp(max(count, 1)*int(unsafe.Sizeof(*new(T))), 8*lineNumbers) / 8
	if end := int(w.asked.Add(int64(numbers))); end <= len(w.arena) {
		return reinterpret[T](w.arena[end-numbers : end])[:count:count]
	}
	piece := w.allocate(numbers)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.pieces = append(w.pieces, piece)
	return reinterpret[T](piece)[:count:count]
}

func zeros[T number | int](w *work, count int) []T {
	x := uninitialised[T](w, count)
	clear(x)
	return x
}

// borrow returns a matrix with unspecified elements, which lasts until the thread borrows from the same slot.
func borrow[T number](w *work, slot, rows, columns int) matrix[T] {
	stride := strideFor(columns)
	if numbers := rows * stride * parts[T](); numbers > len(w.scratch[slot]) {
		w.scratch[slot] = w.allocate(numbers)
	}
	return matrixOver(reinterpret[T](w.scratch[slot]), rows, columns, stride)
}

func reinterpret[To, From any](x []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(x))), uintptr(len(x))*unsafe.Sizeof(x[0])/unsafe.Sizeof(*new(To)))
}

func ceilDiv(x, y int) int    { return (x + y - 1) / y }
func roundUp(x, unit int) int { return ceilDiv(x, unit) * unit }
