// Package record measures a run, and gives its profile.
//
// Each interpreter moves a Cursor over a tree of lines. The first moves read the clock, so that a short run is
// timed exactly; after that a sampler charges each millisecond to the line that it finds. Native code is one such
// line, a Region. Its launches are timed by the clock, and each of its threads stores a mark for the loop that it is
// in, which the sampler reads too. A loop's time is shared among its lines by their operations.
//
// The library has no lines of its own: its time goes to the line that calls it. Counts are never sampled.
package record

import (
	"runtime"
	"sync"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
)

const samplingInterval = time.Millisecond

// Recorder follows one run.
type Recorder struct {
	start          time.Time
	stop, finished chan struct{}

	mutex   sync.Mutex
	cursors []*Cursor
}

// Start begins to record.
func Start() *Recorder {
	r := &Recorder{start: time.Now(), stop: make(chan struct{}), finished: make(chan struct{})}
	spareProcessor.acquire()
	go r.sample()
	return r
}

func (r *Recorder) now() time.Duration { return time.Since(r.start) }

func (r *Recorder) sample() {
	defer close(r.finished)
	ticks := time.NewTicker(samplingInterval)
	defer ticks.Stop()
	for {
		select {
		case <-r.stop:
			return
		case <-ticks.C:
		}
		r.mutex.Lock()
		for _, c := range r.cursors {
			c.sample()
		}
		r.mutex.Unlock()
	}
}

// Stop returns the profile, once no cursor moves any more.
func (r *Recorder) Stop() *profile.Profile {
	close(r.stop)
	<-r.finished
	spareProcessor.release()
	b := newBuilder(r.now())
	for _, c := range r.cursors {
		b.add(c)
	}
	return b.finish()
}

// spareProcessor gives samplers a place in Go's scheduler. Otherwise they would run only when a worker pauses, and see
// nothing but the pauses.
var spareProcessor processorLoan

type processorLoan struct {
	mutex   sync.Mutex
	holders int
}

func (p *processorLoan) acquire() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.holders++; p.holders == 1 {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	}
}

func (p *processorLoan) release() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.holders--; p.holders == 0 {
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) - 1)
	}
}
