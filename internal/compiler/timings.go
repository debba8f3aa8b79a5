package compiler

import (
	"fmt"
	"strings"
	"time"

	"github.com/blazar-lang/blazar/internal/stage"
)

// Timings says where a compiler's time went, and how often it could spare itself the work.
type Timings struct {
	// Times are summed over goroutines. Writes to disk, which overlap the program, count once they are flushed.
	Times stage.Times
	// Hits are the requests that needed no compiling, and DiskHits those of them that were read from disk.
	Hits, DiskHits int
	// Misses are the requests that were compiled.
	Misses int
}

// Total returns the sum of the times.
func (t Timings) Total() (total time.Duration) {
	for _, d := range t.Times {
		total += d
	}
	return total
}

// String returns one line.
func (t Timings) String() string {
	parts := make([]string, len(t.Times))
	for s, d := range t.Times {
		parts[s] = fmt.Sprintf("%.2f %s", d.Seconds()*1000, stage.Stage(s))
	}
	return fmt.Sprintf("%.2f ms total in the compiler (%s); %d hits (%d from disk), %d misses",
		t.Total().Seconds()*1000, strings.Join(parts, ", "), t.Hits, t.DiskHits, t.Misses)
}

// Timings returns the figures so far.
func (c *Compiler) Timings() Timings {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.timings
}

func (c *Compiler) record(more Timings) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.timings.Times.Add(more.Times)
	c.timings.Hits += more.Hits
	c.timings.DiskHits += more.DiskHits
	c.timings.Misses += more.Misses
}
