package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// randomState is the name of the input that is the run's generator.
const randomState = "<random>"

// OutlivesRun reports whether a translation can serve a later run of the program. It cannot if it has built in a
// value of its own run, other than a function of the library and the generator.
func (c *Calling) OutlivesRun() bool {
	isOwn := func(f *value.Closure) bool { return !f.Func.At.File.Library }
	return !slices.ContainsFunc(c.Inputs, func(in *Input) bool {
		functions := value.Candidates(in.Constant)
		return in.Origin == FromConstant && in.Name != randomState && (functions == nil || slices.ContainsFunc(functions, isOwn))
	})
}

// MoveTo makes a translation that outlives its run serve the run of a thread.
func (c *Calling) MoveTo(t value.Thread) {
	for _, in := range c.Inputs {
		if in.Origin == FromConstant && in.Name == randomState {
			in.Constant = value.OfArray(builtin.RandomState(t))
		}
	}
}
