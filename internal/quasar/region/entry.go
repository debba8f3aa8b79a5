package region

import (
	"errors"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// entry is one run of compiled code. Its memory is reused.
type entry struct {
	thread  value.Thread
	cursor  *record.Cursor // or nil
	calling *lower.Calling
	call    device.Call
	inputs  []value.Value
	terms   []ir.Bits
	opaque  []value.Value // the latest string of each service, then all others
	boxes   boxes
}

func (a *Accelerator) newEntry(thread value.Thread) *entry {
	var e *entry
	if n := len(a.spare); n > 0 {
		e, a.spare = a.spare[n-1], a.spare[:n-1]
	} else {
		e = &entry{}
		e.call.Serve = e.serveTimed
	}
	e.thread = thread
	return e
}

// release lets go of the program's values.
func (a *Accelerator) release(e *entry) {
	e.reset()
	clear(a.operands)
	a.spare = append(a.spare, e)
}

func (e *entry) reset() {
	clear(e.call.Args)
	clear(e.inputs)
	e.call.Handles, e.opaque, e.boxes = nil, nil, boxes{}
}

// bind fills in the arguments of a translation, and reports whether it applies. If changed is not nil, it is
// told of each size or constant that is not as the translation expects.
func (e *entry) bind(c *lower.Calling, r *lower.Region, changed func(path string)) bool {
	e.reset()
	e.calling = c
	e.call.Args = slices.Grow(e.call.Args[:0], c.Args)[:c.Args]
	e.inputs = slices.Grow(e.inputs[:0], len(c.Inputs))[:len(c.Inputs)]
	if c.Boxes {
		e.startBoxes()
	}
	applies := true
	for i, in := range c.Inputs {
		var parent value.Value
		if in.Parent != nil {
			parent = e.inputs[in.Parent.Position]
		}
		v := in.Fetch(parent, r.Frame.Slots, r.Operands)
		if e.inputs[i] = v; !in.Checked {
			continue
		}
		if !e.hasType(in, v) {
			if changed != nil && v.Kind() == value.StringKind {
				changed(in.PartPath(0))
			}
			return false
		}
		for k := range in.Parts {
			if e.takePart(&in.Parts[k], v, k) {
				continue
			}
			if applies = false; changed == nil {
				return false
			}
			changed(in.PartPath(k))
		}
	}
	return applies && e.satisfies(c.Assumptions) && (!c.Boxes || e.fillBoxes())
}

// hasType checks all of a guard but its parts.
func (e *entry) hasType(in *lower.Input, v value.Value) bool {
	if v.Kind() != in.Kind {
		return false
	}
	switch in.Kind {
	case value.NumberKind:
		return v.Elem() == in.Elem
	case value.ArrayKind:
		a := v.Array()
		return a.Elem() == in.Elem && len(a.Shape()) == len(in.Parts) && v.IsShort() == in.Short &&
			e.takeBuffer(in.Buffer, device.Value{Storage: a.Storage()})
	case value.FunctionKind:
		if in.Repeats != nil {
			return v.Same(e.inputs[in.Repeats.Position])
		} else if c := v.Closure(); c != nil {
			return c.Func == in.Func
		}
		return in.Func == nil && len(value.Candidates(v)) == in.Candidates && (in.Candidates > 0 || v.Same(in.Same))
	case value.TypeKind:
		return v.Type().Equal(in.Same.Type()) && v.Type().Mode == in.Same.Type().Mode
	case value.StringKind:
		return !in.Same.IsDefined() || v.Same(in.Same)
	case value.CellKind:
		if c := v.Cell(); len(c.Shape) != len(in.Parts) || !c.Elem.Equal(in.CellElem) {
			return false
		}
	case value.ObjectKind:
		if v.Object().Class != in.Class {
			return false
		}
	}
	if in.Boxed == nil {
		return true
	}
	box, ok := e.box(v, in.Boxed.Layout)
	return ok && e.takeBuffer(in.Buffer, device.Value{Storage: box})
}

// takeBuffer passes memory, which must be that of the arguments it is expected to share with, and of no other.
func (e *entry) takeBuffer(part lower.Part, buffer device.Value) bool {
	if part.Role == lower.Repeated {
		return e.call.Args[part.Arg] == buffer
	}
	e.call.Args[part.Arg] = buffer
	return !slices.Contains(e.call.Args[:part.Arg], buffer)
}

// takePart passes part k of a number, or extent k of an array.
func (e *entry) takePart(part *lower.Part, v value.Value, k int) bool {
	var bits ir.Bits
	switch {
	case v.IsInt():
		bits = ir.Bits(v.Int())
	case !v.IsNumber():
		bits = ir.Bits(v.Shape()[k])
	case part.Role >= lower.Bounded: // a scalar that stands for a size
		if bits = ir.Bits(int32(v.Float())); float64(int64(bits)) != v.Float() {
			return false
		}
	case k == 0:
		bits = v.Number().Re
	default:
		bits = v.Number().Im
	}
	switch part.Role {
	case lower.Fixed:
		return bits == part.Bits
	case lower.Repeated:
		return bits == e.call.Args[part.Arg].Bits
	}
	e.call.Args[part.Arg].Bits = bits
	return part.Role == lower.Passed || part.Range.Min <= int64(bits) && int64(bits) <= part.Range.Max
}

func (e *entry) satisfies(formula lower.Formula) bool {
	e.terms = slices.Grow(e.terms[:0], len(formula))[:len(formula)]
	argument := func(arg int) ir.Bits { return e.call.Args[arg].Bits }
	for i := range formula {
		if e.terms[i] = formula[i].Eval(e.terms, argument); formula[i].Required && e.terms[i] == 0 {
			return false
		}
	}
	return true
}

// run calls a variant that bind has accepted, writes its outputs to the frame and returns its result.
func (e *entry) run(v *variant, frame *value.Frame) (value.Value, error) {
	e.letGo(v.Rebound, frame)
	leaves, err := v.computation.Executable.Run(e.thread.Context(), &e.call)
	if v.WritesBoxes {
		e.reopenBoxes()
	}
	var result value.Value
	if err == nil {
		for _, output := range v.Outputs {
			frame.Slots[output.Slot] = e.valueOf(output.Form, &leaves)
		}
		result = e.valueOf(v.Result, &leaves)
	}
	e.emptyBoxes()
	v.forget(frame, err != nil)
	if failure, ok := errors.AsType[*device.Failure](err); ok && failure.Site != nil {
		return result, e.diagnose(failure, frame)
	}
	return result, err
}

// letGo hands over the large arrays whose variables are about to be assigned, so that they can be freed during the run.
func (e *entry) letGo(rebound []*lower.Input, frame *value.Frame) {
	const largeBytes = 1 << 20
	e.call.Given = e.call.Given[:0]
	for _, in := range rebound {
		if e.inputs[in.Position].Array().Storage().Size() < largeBytes {
			continue
		}
		frame.Slots[in.Index], e.inputs[in.Position] = value.Value{}, value.Value{}
		if !slices.Contains(e.call.Given, in.Buffer.Arg) {
			e.call.Given = append(e.call.Given, in.Buffer.Arg)
		}
	}
}

func (e *entry) diagnose(failure *device.Failure, frame *value.Frame) *source.Diagnostic {
	message, testimony, witnessed := strings.Cut(failure.Message, lower.WitnessMark)
	d := source.ErrorAt(failure.Site, lower.Message(message, e.thread.Scalar()))
	if witnessed {
		d.Cause = e.wreck(testimony, frame)
	}
	for _, fault := range e.calling.Faults {
		if fault.Span == d.Span && sharesWording(fault.Message, d.Message) {
			d.Notes, d.Suggestion = fault.Notes, fault.Suggestion
		}
	}
	return d
}

// sharesWording reports whether two messages start alike. They may differ in their numbers.
func sharesWording(x, y string) bool {
	const enough = 10
	return x[:min(len(x), enough)] == y[:min(len(y), enough)]
}

func (e *entry) serve(id int, leaves []device.Value) ([]device.Value, error) {
	service := &e.calling.Services[id]
	if service.Tables != nil {
		return serveTables(service, leaves)
	}
	args := make([]value.Value, len(service.Args))
	for i, form := range service.Args {
		args[i] = e.valueOf(form, &leaves)
	}
	e.emptyBoxes()
	result, err := service.Call(calledAt{e.thread, service.Site}, args)
	if err != nil {
		if _, placed := errors.AsType[*source.Diagnostic](err); placed || e.thread.Context().Err() != nil {
			return nil, err
		}
		d := source.ErrorAt(service.Site, err.Error())
		d.Cause = err
		return nil, d
	}
	if service.Result == nil {
		return nil, nil
	}
	if service.Result.Kind == lower.OpaqueForm && !e.calling.KeepsText {
		return []device.Value{e.setOpaque(id, result)}, nil
	}
	results, ok := e.appendLeaves(nil, result, service.Result)
	if !ok {
		panic("region: a service gave " + value.Describe(result) + " in place of " + service.Result.String())
	}
	return results, nil
}

// calledAt is a thread whose compiled code asks for a service.
type calledAt struct {
	value.Thread
	site *source.Site
}

// CallSite implements value.Thread.
func (t calledAt) CallSite() source.Span {
	if span, _ := usersPlace(t.site); span.File != nil {
		return span
	}
	return t.Thread.CallSite()
}

func serveTables(service *lower.Service, leaves []device.Value) ([]device.Value, error) {
	args := make([]int, len(leaves))
	for i, leaf := range leaves {
		args[i] = int(int32(leaf.Bits))
	}
	tables, err := service.Tables(args...)
	if err != nil {
		return nil, source.ErrorAt(service.Site, err.Error())
	}
	leaves = leaves[:0]
	for _, table := range tables {
		leaves = append(leaves, device.Value{Storage: table})
	}
	return leaves, nil
}
