package exec

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// spinTime is how long an idle goroutine looks for news before it gives up its processor: several times
// what waking it again would cost.
const spinTime = 200 * time.Microsecond

// Pool runs the chunks of a loop on a fixed number of workers. Its goroutines start on demand and end soon
// after the last launch, so it needs no closing.
type Pool struct {
	latest  atomic.Pointer[launch]
	helping []atomic.Bool // by worker; worker 0 is whoever calls Run
}

type launch struct {
	work     func(worker, chunk int)
	chunks   int64
	workers  int
	shares   []share     // by worker
	drained  atomic.Bool // every chunk has been claimed
	finished atomic.Int64
	done     sync.WaitGroup
}

// share is the consecutive chunks that one worker takes first, so that it meets the same data in every launch.
type share struct {
	next atomic.Int64
	end  int64
	_    [48]byte // a cache line each
}

// NewPool returns a pool of so many workers, counting the caller of Run.
func NewPool(workers int) *Pool { return &Pool{helping: make([]atomic.Bool, max(workers, 1))} }

// Workers returns the number of workers.
func (p *Pool) Workers() int { return len(p.helping) }

// Run calls work for each chunk from 0 up to chunks, and returns when all are done. Each worker starts its
// own share in increasing order, then helps with the following shares. Within one Run, calls with the same worker never overlap, and worker 0 is the caller.
// Runs may overlap or nest; idle workers then join the latest.
func (p *Pool) Run(chunks int, work func(worker, chunk int)) {
	workers := min(chunks, p.Workers())
	if workers <= 1 {
		for chunk := range chunks {
			work(0, chunk)
		}
		return
	}
	l := &launch{work: work, chunks: int64(chunks), workers: workers, shares: make([]share, workers)}
	for worker := range l.shares {
		l.shares[worker].next.Store(int64(chunks * worker / workers))
		l.shares[worker].end = int64(chunks * (worker + 1) / workers)
	}
	l.done.Add(1)
	p.latest.Store(l)
	for worker := 1; worker < workers; worker++ {
		if p.enlist(worker) {
			go p.help(worker)
		}
	}
	l.join(0)
	p.latest.CompareAndSwap(l, nil)
	if !spinUntil(func() bool { return l.finished.Load() == l.chunks }) {
		l.done.Wait()
	}
}

func (p *Pool) enlist(worker int) bool {
	return !p.helping[worker].Load() && p.helping[worker].CompareAndSwap(false, true)
}

func (p *Pool) help(worker int) {
	var l *launch
	wanted := func() bool {
		l = p.latest.Load()
		return l != nil && worker < l.workers && !l.drained.Load()
	}
	for {
		for spinUntil(wanted) {
			l.join(worker)
		}
		p.helping[worker].Store(false)
		// A launch may have counted on this goroutine just before it resigned.
		if !wanted() || !p.enlist(worker) {
			return
		}
	}
}

// join runs chunks until none is left to claim.
func (l *launch) join(worker int) {
	var count int64
	for turn := range l.workers {
		s := &l.shares[(worker+turn)%l.workers]
		for chunk := s.next.Add(1) - 1; chunk < s.end; chunk = s.next.Add(1) - 1 {
			l.work(worker, int(chunk))
			count++
		}
	}
	l.drained.Store(true)
	if count > 0 && l.finished.Add(count) == l.chunks {
		l.done.Done()
	}
}

// spinUntil reports whether ready came true within spinTime. Other goroutines get their turn meanwhile.
func spinUntil(ready func() bool) bool {
	const triesBetweenYields = 2000
	var start time.Time
	for {
		for range triesBetweenYields {
			if ready() {
				return true
			}
		}
		if start.IsZero() {
			start = time.Now()
		} else if time.Since(start) > spinTime {
			return false
		}
		runtime.Gosched()
	}
}
