package interp

import (
	"errors"

	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// frame is an active call, or a module.
type frame struct {
	value.Frame
	t      *thread
	code   *function
	caller *frame
	from   *callSite
	depth  int
	back   *instruction // the caller's that goes on after this call, or nil if that is Go code
	rounds []Rounds     // of the for loops, by depth
	line   *record.Line // nil unless the run is profiled
	// referred reports that a closure may look up one of the variables later.
	referred bool
	// resident is the closure whose captures have stayed in the frame since its last call, or nil.
	resident  *value.Closure
	nextSpare *frame
}

func (code *function) newFrame() *frame { return code.takeFrame((*function).allocateFrame) }

// takeFrame takes allocate as a parameter because Go inlines it then.
func (code *function) takeFrame(allocate func(*function) *frame) *frame {
	f := code.spare
	if f == nil {
		return allocate(code)
	}
	code.spare = f.nextSpare
	return f
}

//go:noinline
func (code *function) allocateFrame() *frame {
	f := &frame{}
	f.layOut(code)
	return f
}

// layOut gives a frame new memory for some code. Its variables keep their values.
func (f *frame) layOut(code *function) {
	below := len(code.constants)
	all := make([]value.Value, below+int(code.end/placeSize)+1)
	for i, v := range code.constants {
		all[below-1-i] = v
	}
	copy(all[below:], f.Slots)
	f.Func, f.Slots, f.code, f.rounds = code.Function, all[below:below+len(code.Locals)], code, make([]Rounds, code.loopDepth)
	code.spent += smallValue + valueSize*len(all)
}

// release lets a later call reuse the frame, unless a closure refers to it.
func (f *frame) release() {
	code := f.code
	if f.empty(code.temporaries, code.end); !f.referred {
		f.empty(0, code.staying)
		f.nextSpare, code.spare = code.spare, f
	}
}

// empty is faster for a few places than the call that clear makes.
func (f *frame) empty(from, to place) {
	for r := f.registers(); from < to; from += placeSize {
		*r.at(from) = value.Value{}
	}
}

// frameFor returns a frame with the closure's captures in place.
func (t *thread) frameFor(c *value.Closure) *frame {
	f := t.codeOf(c).newFrame().withCaptures(c)
	f.t = t
	return f
}

func (f *frame) withCaptures(c *value.Closure) *frame {
	if f.resident != c {
		f.takeCaptures(c)
	}
	return f
}

func (f *frame) takeCaptures(c *value.Closure) {
	if c.Outer != nil {
		for i, p := range f.code.captures {
			*f.at(p) = c.Capture(i)
		}
		f.resident = nil
		return
	}
	captured := c.Captured[:len(f.code.captures)]
	for i, p := range f.code.captures {
		*f.at(p) = captured[i]
	}
	if f.code.staying < f.code.temporaries {
		f.resident = c
	}
}

// fitsPlainly is a quick test that no argument needs converting.
func (f *frame) fitsPlainly() bool { return f.code.typed == nil || f.fitsTypes() }

func (f *frame) fitsTypes() bool {
	for _, declared := range f.code.typed {
		if v := *f.at(declared.of); !declared.isCurrent(f) || !declared.guard.Admits(v) && !v.IsPlainly(declared.latest) {
			return false
		}
	}
	return true
}

// prepare converts the arguments in a frame that is on top, and supplies defaults.
func (f *frame) prepare() {
	code := f.code
	for i, p := range code.Params {
		v := f.Slots[i]
		if !v.IsDefined() {
			if code.defaults[i] == nil {
				continue // a special parameter
			}
			v, _ = f.t.execute(f, code.defaults[i].next)
		}
		if !code.Device {
			v = f.t.unshared(v)
		}
		if declared := code.paramTypes[i]; declared != nil && !p.Variadic {
			var err error
			if v, err = declared.convert(f, v); err != nil {
				f.t.pop()
				f.t.fail(argumentMismatch(f, i, err))
			}
		}
		f.Slots[i] = v
	}
	if code.Device {
		f.zeroOutputs()
	}
}

func argumentMismatch(f *frame, i int, err error) *source.Diagnostic {
	if d, ok := errors.AsType[*source.Diagnostic](err); ok {
		return d
	}
	p := f.Func.Params[i]
	d := source.Errorf(f.from.argument(i), "%s", value.BadArgument(f.Func, p.Name.Text, err))
	switch {
	case d.Span.File == nil:
		d.Span = p.At
	case !p.At.File.Library:
		d = d.Note(p.At, "declared here")
	}
	return d
}

func (f *frame) zeroOutputs() {
	for i, p := range f.Func.Outputs {
		place, declared := &f.Slots[p.Name.Binding.Slot], f.code.outputTypes[i]
		switch {
		case place.IsDefined():
		case declared != nil:
			*place = declared.zero(f)
		case f.isWidened(p.Name.Binding):
			*place = value.Scalar(f.t.scalar, 0)
		default:
			*place = value.Int(0)
		}
	}
}

func (f *frame) outputs() value.Value {
	output := func(p *syntax.Param) value.Value {
		v := f.Slots[p.Name.Binding.Slot]
		if !v.IsDefined() {
			f.t.failf(p.Name.At, "%s ended without assigning its output `%s`", f.Func.Name, p.Name.Text)
		}
		return v
	}
	if len(f.Func.Outputs) == 1 {
		return output(f.Func.Outputs[0])
	}
	results := make([]value.Value, len(f.Func.Outputs))
	for i, p := range f.Func.Outputs {
		results[i] = output(p)
	}
	return value.Tuple(results...)
}
