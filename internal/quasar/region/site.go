package region

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// maxVariants is how many translations a site keeps.
	maxVariants = 16
	// manyVariants is how many show that the types at a site keep changing.
	manyVariants = 6
	// hopeless is a count of refusals after which a site is not tried again.
	hopeless          = 16
	interpretedBranch = "this branch is interpreted"
	// missesToLoosen is how many translations one part of an input may cause by changing.
	missesToLoosen = 2
)

// site is what is known about one place that offers work.
type site struct {
	node     syntax.Node
	offering *interp.Site
	kind     lower.RegionKind // of the latest refusal
	// callers are the user's calls that have led to a place in the library.
	callers  []source.Span
	remarks  []ir.Remark
	place    *source.Site
	variants []*variant // the most recently used first
	// misses counts, by path, the translations that a part of an input has caused.
	misses map[string]int

	work       float64  // since the last translation
	dropped    int      // statements at the end of a run
	ran        *variant // the latest to finish
	rest       int      // the rounds that are interpreted after a departure
	boxedWords int      // that the last entry had to copy

	pace    pace // of a loop that runs in slices
	pilesUp bool // a loop that must do so to free memory

	translations      int            // counted for a profile
	refusal           *lower.Refusal // the latest
	refusals, nextTry int
}

// variant is one translation of a region.
type variant struct {
	shape
	lower.Calling
	computation *compiler.Computation
}

// shape is what must be the same of a region before its inputs are looked at.
type shape struct {
	kind                  lower.RegionKind
	fn                    *syntax.Function
	mapped                *numeric.Func
	operands, rank        int
	statements, done      int
	serial, inTry, sliced bool
}

func shapeOf(r *lower.Region) shape {
	return shape{r.Kind, r.Frame.Func, r.Func, len(r.Operands), r.Rank, len(r.Run), r.Done, r.Serial, r.InTry, r.Sliced}
}

// isReported reports whether what is decided about each site has to be kept.
func (a *Accelerator) isReported() bool {
	return a.policy == EveryLoop || a.cursor != nil || a.KeepsRemarks
}

func (a *Accelerator) siteOf(o interp.Offer) *site {
	s, known := o.Site.State.(*site)
	if !known {
		s = &site{node: o.Site.Node, offering: o.Site, place: &source.Site{Span: o.Site.Node.Span(), Function: o.Frame.Func.Name}}
		// Only reports and debuggers need the list, and it would keep the code of every eval alive.
		if o.Site.State = s; a.isReported() || a.Debugger != nil {
			a.sites = append(a.sites, s)
		}
	}
	if a.policy == EveryLoop && s.place.Span.File.Library && !slices.Contains(s.callers, o.Thread.CallSite()) {
		s.callers = append(s.callers, o.Thread.CallSite())
	}
	return s
}

// find returns the variant that applies, with the entry ready to run it, or nil.
func (s *site) find(e *entry, r *lower.Region) *variant {
	wanted := shapeOf(r)
	for i, v := range s.variants {
		if v.shape == wanted && e.bind(&v.Calling, r, nil) {
			copy(s.variants[1:], s.variants[:i])
			s.variants[0] = v
			return v
		}
	}
	return nil
}

// noteChanges counts the parts of inputs that keep the latest variant from applying.
func (s *site) noteChanges(e *entry, r *lower.Region) {
	if s.misses == nil {
		s.misses = map[string]int{}
	}
	if len(s.variants) > 0 && s.variants[0].shape == shapeOf(r) {
		e.bind(&s.variants[0].Calling, r, func(path string) { s.misses[path]++ })
	}
}

func (a *Accelerator) compile(o interp.Offer, s *site, e *entry, r *lower.Region) (*variant, error) {
	s.noteChanges(e, r)
	if v := a.Memory.recall(s, e, r); v != nil {
		s.variants, s.work = withFirst(s.variants, v), 0
		a.reentries++
		return v, nil
	}
	if refusal := a.Memory.refusal(s, r); refusal != nil && a.policy == WhenWorthwhile {
		return nil, refusal
	}
	region := *r
	options := lower.Options{
		Scalar: o.Thread.Scalar(), Machine: a.compiler.Device().Machine(), Thread: o.Thread, Analyses: &a.analyses, Entered: a.entered(),
		Debugger: a.Debugger,
		Loose:    func(path string) bool { return s.misses[path] >= missesToLoosen },
	}
	// The request has no key, since only the translation finds out what it depends on.
	computation, err := a.compiler.Compile(compiler.Request{Build: func() (*ir.Module, any, error) {
		program, err := lower.Translate(&region, options)
		if err != nil {
			a.Memory.keepRefusal(s, r, err)
			return nil, nil, err
		}
		if a.policy == WhenWorthwhile {
			if refusal := textRefusal(r, program.Services); refusal != nil {
				s.refusals += hopeless
				return nil, nil, refusal
			}
		}
		program.Module.ParamsSurvive = a.ArraysSurvive
		return program.Module, program.Calling, nil
	}})
	if err != nil {
		return nil, err
	}
	v := &variant{shapeOf(r), computation.Calling.(lower.Calling), computation}
	if !e.bind(&v.Calling, r, nil) {
		return nil, &lower.Refusal{Site: s.place, Reason: "one cell array is used as two different types"}
	}
	if a.isReported() {
		s.remarks = append(s.remarks, blameDepartures(usefulRemarks(computation.Remarks, v.Loops), v.Departures)...)
		for _, d := range v.Departures {
			branch := &source.Site{Span: d.Legs[0].Statements[0].Span()}
			s.remarks = append(s.remarks, refusalRemark(interpretedBranch+": ", branch, d.Cause))
		}
		a.compiled = append(a.compiled, Compiled{s.place.Span, computation})
	}
	a.Memory.keep(s, r, v)
	s.variants, s.work = withFirst(s.variants, v), 0
	return v, nil
}

// refused puts off the next attempt. The first delay is short, since a variable often takes its type in the
// first round of a loop.
func (s *site) refused(offering *interp.Site, refusal *lower.Refusal) {
	const maxDoublings = 40
	delay := 1<<min(3*s.refusals, maxDoublings) - 1
	s.refusal, s.refusals, s.nextTry = refusal, s.refusals+1, offering.Visits+delay
	if len(s.variants) == 0 {
		offering.Skip = delay
	}
}
