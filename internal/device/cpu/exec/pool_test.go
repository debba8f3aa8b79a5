package exec

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// checkRun reports a chunk that does not run exactly once, and a worker that runs two at a time.
func checkRun(t *testing.T, pool *Pool, chunks int, inside func()) {
	t.Helper()
	runs := make([]int, chunks)
	busy := make([]atomic.Bool, pool.Workers())
	pool.Run(chunks, func(worker, chunk int) {
		if busy[worker].Swap(true) {
			t.Errorf("worker %d got chunk %d during another", worker, chunk)
		}
		runs[chunk]++
		inside()
		busy[worker].Store(false)
	})
	for chunk, n := range runs {
		if n != 1 {
			t.Errorf("chunk %d of %d ran %d times", chunk, chunks, n)
		}
	}
}

func TestPoolRunsEachChunkOnce(t *testing.T) {
	for _, workers := range []int{0, 1, 2, 7} {
		pool := NewPool(workers)
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() {
				for chunks := range 40 {
					checkRun(t, pool, chunks, func() { checkRun(t, pool, chunks%4, runtime.Gosched) })
				}
			})
		}
		callers.Wait()
	}
}

func TestPoolUsesAllWorkersAndThenRests(t *testing.T) {
	const workers = 4
	pool := NewPool(workers)
	for range 3 {
		var arrived sync.WaitGroup
		arrived.Add(workers)
		pool.Run(workers, func(int, int) {
			arrived.Done()
			arrived.Wait()
		})
		deadline := time.Now().Add(10 * time.Second)
		for worker := range workers {
			for pool.helping[worker].Load() {
				if time.Now().After(deadline) {
					t.Fatalf("worker %d is still spinning", worker)
				}
				time.Sleep(time.Millisecond)
			}
		}
	}
}

func BenchmarkLaunch(b *testing.B) {
	pool := NewPool(runtime.GOMAXPROCS(0))
	for b.Loop() {
		pool.Run(pool.Workers(), func(int, int) {})
	}
}
