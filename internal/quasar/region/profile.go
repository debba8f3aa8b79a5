package region

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Profile makes the accelerator report to the interpreter's cursor. Its compiler must make profiled code.
func (a *Accelerator) Profile(cursor *record.Cursor) { a.cursor = cursor }

// entered returns nil unless calls are to be counted.
func (a *Accelerator) entered() func(*syntax.Function) {
	if a.cursor == nil {
		return nil
	}
	return func(fn *syntax.Function) { interp.ProfiledFunction(a.cursor, fn) }
}

// compileTimed is compile, with its time charged to the compiler.
func (a *Accelerator) compileTimed(o interp.Offer, s *site, e *entry, r *lower.Region) (v *variant, err error) {
	if a.cursor == nil {
		return a.compile(o, s, e, r)
	}
	a.cursor.Compile(&source.Site{Span: s.place.Span}, func() bool {
		misses := a.compiler.Timings().Misses
		if v, err = a.compile(o, s, e, r); v != nil {
			s.translations++
		}
		return a.compiler.Timings().Misses > misses
	})
	return v, err
}

// runTimed runs a variant, with its time charged to its own lines.
func (a *Accelerator) runTimed(s *site, e *entry, v *variant, frame *value.Frame) (value.Value, error) {
	if e.call.Profile, e.cursor = nil, a.cursor; a.cursor != nil {
		e.call.Profile = a.cursor.Region(v, &source.Site{Span: s.place.Span})
		defer a.cursor.Move(a.cursor.At())
		a.cursor.Move(e.call.Profile.Own())
	}
	return e.run(v, frame)
}

// serveTimed is serve, with its time charged to the line that asks.
func (e *entry) serveTimed(id int, leaves []device.Value) ([]device.Value, error) {
	service, region := &e.calling.Services[id], e.call.Profile
	if service.Counted != nil {
		for k, site := range service.Counted {
			region.Called(site, int64(leaves[k].Bits))
		}
		return nil, nil
	}
	if region != nil {
		defer e.cursor.Move(region.Own())
		e.cursor.Move(region.Line(service.Site))
	}
	return e.serve(id, leaves)
}

// manyTranslations is more than changes of size and of small constants cause.
const manyTranslations = 4

// Advise tells the cursor what may have cost time in the run that has ended.
func (a *Accelerator) Advise() {
	for _, s := range a.sites {
		a.adviseOn(s)
	}
	for _, f := range a.cursor.Functions() {
		fn, ok := f.Key.(*syntax.Function)
		if !ok {
			continue
		}
		for _, assign := range a.analyses.UnreadAssignments(fn) {
			fault, called := record.Unused, syntax.LibraryCallee(assign.Value)
			if lower.ShowsFigure(called) {
				continue
			}
			if slices.Contains(allocators, called) {
				fault = record.UnusedArray
			}
			a.cursor.Suspect(fault, assign.At, fmt.Sprintf("nothing reads what `%s` is given here", assign.Target.Span().Text()))
		}
	}
}

var allocators = []string{"zeros", "ones", "uninit", "eye", "copy", "rand", "randn"}

func (a *Accelerator) adviseOn(s *site) {
	for _, r := range s.remarks {
		if r.Site.Span.File == nil || r.Site.Span.File.Library {
			continue
		}
		switch topic, reason, _ := strings.Cut(r.Text, ": "); topic {
		case "serial":
			a.cursor.Suspect(record.Serial, r.Site.Span, "this loop runs on one core, since "+reason)
		case interpretedBranch:
			a.cursor.Suspect(record.Interpreted, r.Site.Span, interpretedBranch+", since "+reason)
		case "not vectorised":
			a.cursor.Suspect(record.Unvectorised, r.Site.Span, "this loop is not vectorised, since "+reason)
		}
	}
	if s.place.Span.File.Library {
		return
	}
	if s.refusal != nil && len(s.variants) == 0 && s.kind <= lower.LaunchRegion {
		remark := refusalRemark("this loop is interpreted, since ", s.place, s.refusal)
		a.cursor.Suspect(record.Interpreted, s.place.Span, remark.Text)
	}
	if s.translations >= manyTranslations {
		text := fmt.Sprintf("this is compiled %d times, since the types, ranks or functions that it meets keep changing", s.translations)
		a.cursor.Suspect(record.Recompiled, s.place.Span, text)
	}
}
