package region

import (
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Debugger is what compiled code needs to know of one.
type Debugger interface {
	lower.Debugger
	// IsWaiting reports whether it wants the interpreter to have control.
	IsWaiting() bool
}

// Reconsider forgets all translations and refusals, since the breakpoints have changed.
func (a *Accelerator) Reconsider() {
	for _, s := range a.sites {
		*s = site{node: s.node, offering: s.offering, place: s.place, misses: s.misses}
		s.offering.Skip = 0
	}
}

// forget marks the variables that a run under a debugger has left out of date.
func (v *variant) forget(frame *value.Frame, failed bool) {
	stale := v.Dropped
	if failed {
		if stale = v.Assigned; v.inTry || v.kind == lower.ExprRegion {
			return
		}
	}
	for _, slot := range stale {
		frame.Slots[slot] = value.OfHost(interp.Forgotten{})
	}
}

// wreck reads what a failure tells of the variables. Those of the region's own call go to its frame.
func (e *entry) wreck(testimony string, own *value.Frame) *interp.Wreck {
	var numbers []int
	for word := range strings.FieldsSeq(testimony) {
		n, _ := strconv.Atoi(word) // the code has written it
		numbers = append(numbers, n)
	}
	wreck := &interp.Wreck{Frames: map[int]*value.Frame{}}
	witnesses, numbers := e.calling.Witnesses[numbers[0]], numbers[1:]
	for _, w := range witnesses {
		if w.IsOwn {
			wreck.Frames[w.Depth] = own
		} else if wreck.Frames[w.Depth] == nil {
			wreck.Frames[w.Depth] = &value.Frame{Func: w.Func, Slots: make([]value.Value, len(w.Func.Locals))}
		}
		switch place := &wreck.Frames[w.Depth].Slots[w.Slot]; {
		case w.Input != nil:
			*place = e.inputs[w.Input.Position]
		case w.Length == 0:
			*place, numbers = value.Int(numbers[0]), numbers[1:]
		default:
			if vector, err := value.IntVector(numbers[:w.Length]...); err == nil {
				*place = value.Short(vector.Array())
			}
			numbers = numbers[w.Length:]
		}
	}
	return wreck
}
