// Package debug is the core of the debugger: breakpoints, steps, the variables of a paused program, and recordings.
//
// The program stops only in the interpreter. What has a breakpoint in it is not compiled, and the loops and kernels
// inside that still are. A compiled loop runs in slices of some rounds, between which it can pause or take a new
// breakpoint; a single round, kernel or library call that has begun as compiled code runs to its end. In a kernel only
// the threads that may stop are interpreted. Compiled code stores no variable that nothing reads, and such a one shows
// as optimised away.
//
// Any goroutine may change the settings. The program's own takes them up when it is next in the interpreter, and does
// all inspection too, so nothing of the program is ever shared.
package debug

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// patience is how long a request to pause waits before it says what holds it up.
const patience = 2 * time.Second

// ErrRunning refuses what needs a paused program.
var ErrRunning = errors.New("the program is not paused")

// Listener hears from a debugger, on any goroutine.
type Listener interface {
	Stopped(Event)
	// Log is given whole lines.
	Log(text string)
}

// Reason says why the program has stopped, in the words of the Debug Adapter Protocol.
type Reason string

// The reasons.
const (
	AtEntry      Reason = "entry"
	AtBreakpoint Reason = "breakpoint"
	AfterStep    Reason = "step"
	OnRequest    Reason = "pause"
	OnError      Reason = "exception"
)

// Event describes a stop.
type Event struct {
	Reason Reason
	// Text is the message of an error, also of one in a condition.
	Text        string
	Breakpoints []int
}

// Catch says which errors stop the program.
type Catch uint8

// The choices.
const (
	CatchUncaught Catch = iota
	CatchNone
	CatchAll // those inside try too
)

// Debugger controls one run of a program. It implements interp.Debugger and region.Debugger.
type Debugger struct {
	listener Listener
	// waiting is set while there are settings, or a request to pause, that the program has not taken up.
	waiting atomic.Bool
	offered atomic.Pointer[interp.Site] // while compiled code may run

	mutex       sync.Mutex
	alert       func()
	files       *files // nil until it is loaded
	breakpoints map[string][]*breakpoint
	lastID      int
	recordings  []*Recording
	catch       Catch
	pauseFor    Reason
	changed     bool  // breakpoints or recordings
	stop        *Stop // while the program is paused

	// The rest belongs to the program's goroutine.
	taken      settings
	step       step
	reconsider func()
	snippets   map[snippetKey]*snippet
	console    consoleVariables
}

// New returns a debugger that has no program yet.
func New(listener Listener) *Debugger {
	return &Debugger{
		listener: listener, alert: func() {}, reconsider: func() {}, breakpoints: map[string][]*breakpoint{},
		snippets: map[snippetKey]*snippet{}, console: consoleVariables{},
	}
}

// Load gives the debugger its program, before that runs.
func (d *Debugger) Load(program *syntax.Module) {
	d.change(func() {
		d.files, d.changed = filesOf(program), true
		for _, list := range d.breakpoints {
			for _, b := range list {
				b.place(d.files)
			}
		}
		for i, r := range d.recordings {
			d.recordings[i] = newRecording(r.Recorder, d.files)
		}
	})
}

// OnBreakpoints names what the program's goroutine calls when they have changed.
func (d *Debugger) OnBreakpoints(reconsider func()) { d.reconsider = reconsider }

// change edits the settings, and has the program take them up.
func (d *Debugger) change(edit func()) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	edit()
	d.waiting.Store(true)
	d.alert()
}

// SetCatch chooses the errors that stop the program.
func (d *Debugger) SetCatch(catch Catch) { d.change(func() { d.catch = catch }) }

// StopOnEntry stops the program at its first statement.
func (d *Debugger) StopOnEntry() { d.change(func() { d.pauseFor = AtEntry }) }

// Pause stops a running program soon. If it is paused, this ends what is being evaluated.
func (d *Debugger) Pause() {
	d.change(func() {
		if d.stop != nil {
			if d.stop.interrupt(); !d.stop.isLeaving {
				return
			}
		}
		d.pauseFor = OnRequest
		time.AfterFunc(patience, d.explainDelay)
	})
}

func (d *Debugger) explainDelay() {
	d.mutex.Lock()
	isLate := d.pauseFor == OnRequest
	d.mutex.Unlock()
	switch site := d.offered.Load(); {
	case !isLate:
	case site == nil || site.Node.Span().File.Library:
		d.listener.Log("The program is in the library, at work or waiting for an event. It will pause at the next statement of yours.\n")
	default:
		d.listener.Log(fmt.Sprintf("The program will pause when it leaves the compiled code that starts at %s. "+
			"To stop inside, set a breakpoint there and start again.\n", site.Node.Span()))
	}
}

// End is called when the program has ended.
func (d *Debugger) End() { d.change(func() { d.pauseFor = "" }) }

// Attach implements interp.Debugger.
func (d *Debugger) Attach(alert func()) { d.change(func() { d.alert = alert }) }

// IsWaiting implements region.Debugger.
func (d *Debugger) IsWaiting() bool { return d.waiting.Load() }

// Heed implements interp.Debugger.
func (d *Debugger) Heed() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.waiting.Store(false)
	if d.taken.catch = d.catch; d.pauseFor != "" {
		d.step = step{motion: StepIn, reason: d.pauseFor}
	}
	if d.changed {
		d.changed = false
		d.taken.collect(d.breakpoints, d.recordings)
		d.reconsider()
	}
}

// Knows implements interp.Debugger.
func (d *Debugger) Knows(file *source.File) bool { return d.files.known[file] }

// Offered implements interp.Debugger.
func (d *Debugger) Offered(site *interp.Site) { d.offered.Store(site) }

// Arms implements interp.Debugger.
func (d *Debugger) Arms(p syntax.Point) bool { return d.step.motion != Continue || d.Stops(p) }

// MayStop implements interp.Debugger.
func (d *Debugger) MayStop() bool { return d.step.motion != Continue || len(d.taken.at) > 0 }

// Stops implements lower.Debugger.
func (d *Debugger) Stops(p syntax.Point) bool { return d.taken.at[p] != nil }

// StopsIn implements lower.Debugger.
func (d *Debugger) StopsIn(fn *syntax.Function) bool { return d.taken.in[fn] }

// Reach implements interp.Debugger.
func (d *Debugger) Reach(p syntax.Point, at interp.Halt) bool {
	var event Event
	if actions := d.taken.at[p]; actions != nil {
		event = d.act(actions, at)
	}
	if event.Reason == "" && d.step.endsAt(at) {
		event.Reason = d.step.reason
	}
	if event.Reason != "" {
		_, leavesFunction := p.Node.(*syntax.Function)
		d.hold(&Stop{debugger: d, halt: at, calls: callsOf(at, &source.Diagnostic{Span: p.Span()}), Event: event}, leavesFunction)
	}
	return event.Reason != ""
}

// Fail implements interp.Debugger.
func (d *Debugger) Fail(failure *source.Diagnostic, at interp.Halt, inTry bool) {
	if d.IsWaiting() {
		d.Heed()
	}
	if d.taken.catch == CatchNone || inTry && d.taken.catch != CatchAll {
		return
	}
	if calls := callsOf(at, failure); calls != nil {
		d.hold(&Stop{debugger: d, halt: at, calls: calls, Event: Event{Reason: OnError, Text: failure.Message}}, false)
	}
}
