// Package cores shares the work of a library function among goroutines. Pieces never depend on the number of cores,
// so neither do results.
package cores

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for 0 to count-1 on all cores. It returns the error that running in order would meet first.
func Each(count int, work func(i int) error) error {
	return EachWith(count, func(_ *struct{}, i int) error { return work(i) })
}

// EachWith is Each for work that reuses buffers. Each thread has a scratch value, which starts as zero.
func EachWith[Scratch any](count int, work func(scratch *Scratch, i int) error) error {
	return EachFrom(nil, count, work)
}

// Pool keeps scratch values that are costly to make from one call to the next. Its zero value is ready.
type Pool[Scratch any] struct{ idle sync.Pool }

// Get returns a zero value, or one as it was put back. A nil Pool keeps none.
func (p *Pool[Scratch]) Get() *Scratch {
	if p != nil {
		if scratch, ok := p.idle.Get().(*Scratch); ok {
			return scratch
		}
	}
	return new(Scratch)
}

// Put gives a value up.
func (p *Pool[Scratch]) Put(scratch *Scratch) {
	if p != nil {
		p.idle.Put(scratch)
	}
}

// EachFrom is EachWith for scratch values from a pool.
func EachFrom[Scratch any](pool *Pool[Scratch], count int, work func(scratch *Scratch, i int) error) error {
	var (
		next    atomic.Int64
		failed  atomic.Bool
		errs    = make([]error, count)
		threads sync.WaitGroup
	)
	run := func() {
		scratch := pool.Get()
		defer pool.Put(scratch)
		for !failed.Load() {
			i := int(next.Add(1)) - 1
			if i >= count {
				return
			}
			if errs[i] = work(scratch, i); errs[i] != nil {
				failed.Store(true)
			}
		}
	}
	for range min(count, runtime.GOMAXPROCS(0)) - 1 {
		threads.Go(run)
	}
	run()
	threads.Wait()
	return cmp.Or(errs...)
}

// Spans cuts count items, each of a size in bytes, into spans that are worth a thread, and calls work for each.
func Spans(count, size int, work func(start, end int)) {
	step := max(1, (1<<20)/max(size, 1))
	if count > 0 && count <= step {
		work(0, count)
		return
	}
	_ = Each((count+step-1)/step, func(i int) error { // it cannot fail
		work(i*step, min(count, (i+1)*step))
		return nil
	})
}

// Resize gives a scratch buffer a length, and returns it. Its contents are arbitrary.
func Resize[T any](buffer *[]T, length int) []T {
	if cap(*buffer) < length {
		*buffer = make([]T, length)
	}
	return (*buffer)[:length]
}
