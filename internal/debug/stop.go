package debug

import (
	"context"
	"errors"
	"fmt"

	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// mostRequests is how many may wait for an evaluation that takes long.
const mostRequests = 1024

// Stop is a paused program. Only the work given to Inspect may use it.
type Stop struct {
	Event
	debugger *Debugger
	halt     interp.Halt
	calls    []Call
	requests chan func(*Stop)
	motion   Motion
	isOver   bool

	// The debugger's mutex guards these.
	isLeaving bool
	interrupt context.CancelFunc
}

// Call is an active call of a function of the user's.
type Call struct {
	Name string
	At   source.Span
	// frame is nil, or else has only some variables, if the call was in compiled code.
	frame     *value.Frame
	isPartial bool
}

// Calls lists the active calls, from the innermost on.
func (s *Stop) Calls() []Call { return s.calls }

func (s *Stop) call(index int) (*Call, error) {
	if index < 0 || index >= len(s.calls) {
		return nil, errors.New("there is no such frame")
	}
	return &s.calls[index], nil
}

// callsOf returns the calls around a place, which may lie in calls of compiled code that has failed.
func callsOf(at interp.Halt, place *source.Diagnostic) (calls []Call) {
	span, pos := place.Span, at.Position()
	add := func(c Call, from source.Span) {
		if c.At = span; span.File != nil && !span.File.Library {
			calls = append(calls, c)
		}
		span = from
	}
	wreck, _ := errors.AsType[*interp.Wreck](place.Cause)
	for i, call := range place.Stack {
		c := Call{Name: call.Function, isPartial: true}
		if wreck != nil {
			c.frame = wreck.Frames[i]
		}
		add(c, call.From)
	}
	for frame, from := range at.Calls {
		c := Call{Name: frame.Func.Name, frame: frame}
		if isKernel(frame.Func) && pos != nil {
			c.Name, pos = fmt.Sprintf("%s at %s", c.Name, formatPosition(pos)), nil
		}
		add(c, from)
	}
	return calls
}

// hold answers requests until one resumes the program, or the run ends.
func (d *Debugger) hold(s *Stop, leavesFunction bool) {
	s.requests, s.interrupt = make(chan func(*Stop), mostRequests), func() {}
	d.mutex.Lock()
	d.stop, d.pauseFor = s, ""
	d.mutex.Unlock()
	d.listener.Stopped(s.Event)
	for !s.isOver {
		select {
		case request := <-s.requests:
			request(s)
		case <-s.halt.Context().Done():
			s.isOver = true
		}
	}
	d.mutex.Lock()
	d.stop = nil
	d.mutex.Unlock()
	for len(s.requests) > 0 { // which came as the run was ended
		(<-s.requests)(s)
	}
	d.step = stepFrom(s.halt, s.motion, leavesFunction)
	d.Heed()
}

// Inspect has the paused program do some work, after what it has been given before. It does not wait for that.
func (d *Debugger) Inspect(work func(*Stop)) error { return d.ask(work, false) }

// Resume lets the paused program go on, when it has done all that it was asked and has called accepted.
func (d *Debugger) Resume(motion Motion, accepted func()) error {
	return d.ask(func(s *Stop) {
		s.motion, s.isOver = motion, true
		accepted()
	}, true)
}

func (d *Debugger) ask(work func(*Stop), isLast bool) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.stop == nil || d.stop.isLeaving {
		return ErrRunning
	}
	select {
	case d.stop.requests <- work:
		d.stop.isLeaving = isLast
		return nil
	default:
		return errors.New("the program is busy with an evaluation; pause to end that")
	}
}

// interruptible returns a context that Pause ends.
func (s *Stop) interruptible() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(s.halt.Context())
	s.debugger.mutex.Lock()
	defer s.debugger.mutex.Unlock()
	s.interrupt = cancel
	return ctx, cancel
}
