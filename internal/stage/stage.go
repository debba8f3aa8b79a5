// Package stage names the stages of compiling, times them, and makes an error of a panic inside one.
package stage

import (
	"fmt"
	"path"
	"runtime"
	"strings"
	"time"
)

// Stage is a part of the compiler's work.
type Stage uint8

// The stages. Every moment belongs to exactly one.
const (
	Build    Stage = iota // a front end makes IR
	Optimise              // the passes, a device's own included
	Expand                // a request is bound to code that exists
	Check
	Generate
	Misc
	IO
	count
)

var names = [count]string{"compilation", "optimisation", "shortcut expansion", "checking", "code generation", "misc.", "I/O"}

func (s Stage) String() string { return names[s] }

// Times holds the time spent in each stage.
type Times [count]time.Duration

// Add adds other to t, stage by stage.
func (t *Times) Add(other Times) {
	for s, d := range other {
		t[s] += d
	}
}

// Clock divides the time of one goroutine among the stages. A nil Clock measures nothing.
type Clock struct {
	times   Times
	current Stage
	since   time.Time
}

// Start returns a clock that is running in a stage.
func Start(s Stage) *Clock { return &Clock{current: s, since: time.Now()} }

// Enter charges the time from now on to a stage, and returns the one before. So
// `defer c.Enter(c.Enter(s))` covers the rest of a function.
func (c *Clock) Enter(s Stage) (before Stage) {
	if c == nil {
		return s
	}
	now := time.Now()
	c.times[c.current] += now.Sub(c.since)
	before, c.current, c.since = c.current, s, now
	return before
}

// Times returns the times up to now.
func (c *Clock) Times() Times {
	c.Enter(c.current)
	return c.times
}

// Panic is a broken invariant of the compiler.
type Panic struct {
	Value any
	// Callers are the innermost few places in the compiler's source, for a bug report.
	Callers []string
}

func (p *Panic) Error() string {
	return fmt.Sprintf("%v (%s)", p.Value, strings.Join(p.Callers, " < "))
}

// Protect returns the error of work, or a *Panic if it panics.
func Protect(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Panic{value, callers()}
		}
	}()
	return work()
}

func callers() []string {
	const skipped, wanted = 3, 8 // runtime.Callers, this function and the deferred one are skipped
	counters := make([]uintptr, wanted)
	frames := runtime.CallersFrames(counters[:runtime.Callers(skipped, counters)])
	var places []string
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			places = append(places, fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line))
		}
	}
	return places
}
