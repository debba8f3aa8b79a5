package debug

import (
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Motion is how a paused program goes on.
type Motion uint8

// The motions.
const (
	Continue Motion = iota
	StepIn          // to the next point
	StepOver        // to the next point of this call, or of a caller
	StepOut         // to the next point of a caller
)

// step is a motion, and where it began.
type step struct {
	motion Motion
	reason Reason
	frame  *value.Frame
	depth  int
	// A step in a kernel stays with its thread.
	launch, thread int
}

func stepFrom(at interp.Halt, motion Motion, leavesFunction bool) step {
	if motion == StepOver && leavesFunction {
		motion = StepOut // the next call may get the same frame
	}
	s := step{motion: motion, reason: AfterStep, frame: at.Frame(), depth: at.Depth()}
	s.launch, s.thread = at.Thread()
	return s
}

func (s *step) endsAt(at interp.Halt) bool {
	launch, thread := at.Thread()
	switch {
	case s.motion == Continue, launch == s.launch && thread != s.thread:
		return false
	case s.motion == StepIn:
		return true
	default:
		return at.Depth() < s.depth || s.motion == StepOver && at.Frame() == s.frame
	}
}

// Interprets implements interp.Debugger.
func (d *Debugger) Interprets(at interp.Halt, isOperation bool) bool {
	if d.step.motion == Continue || isOperation && d.step.motion != StepIn {
		return false
	}
	return d.Knows(at.Frame().Func.At.File) && d.step.endsAt(at)
}
