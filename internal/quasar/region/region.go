// Package region runs the hot parts of a Quasar program as compiled code. It is the interpreter's Accelerator.
//
// Each place that offers work keeps the few translations that have been made for it, the last one used first.
// Entering one checks its guards while it fills in the arguments, and neither hashes nor allocates. A miss
// translates again; an input that keeps causing misses becomes loose, so that the next translation takes any value.
//
// Whether to compile is decided by an estimate of the interpreter's work, made from counts and sizes and never from a
// clock. A region that cannot be translated is tried again ever more rarely, and the regions inside it take over.
// A loop departs at a branch that cannot be translated: the interpreter finishes that round and offers the rest again.
package region

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Policy says when to compile.
type Policy uint8

// The policies.
const (
	// WhenWorthwhile compiles a region once the interpreter has spent, or would spend, about as long on it as that takes.
	WhenWorthwhile Policy = iota
	// EveryLoop compiles each loop, kernel and array expression at first entry.
	EveryLoop
	// Always does so for functions too, and fails the program if a kernel cannot be compiled.
	Always
)

// minElements is the size below which an array expression gains nothing from being compiled.
const minElements = 48

// Accelerator serves one run of a program.
type Accelerator struct {
	// ArraysSurvive says that the program's arrays may be read after an error that it does not catch, as at a prompt.
	ArraysSurvive bool
	// KeepsRemarks has Remarks cover a run under any policy.
	KeepsRemarks bool
	// Debugger is set before the run, if it has one.
	Debugger Debugger
	// Memory is set before the run, if it is one of many.
	Memory *Memory

	compiler *compiler.Compiler
	policy   Policy
	cursor   *record.Cursor // or nil
	analyses lower.Analyses
	sites    []*site // in the order of their first offers
	compiled []Compiled
	spare    []*entry
	operands []value.Value

	reentries    int
	longestSlice int // in rounds
}

// New returns an accelerator for one run.
func New(c *compiler.Compiler, policy Policy) *Accelerator {
	return &Accelerator{compiler: c, policy: policy, longestSlice: math.MaxInt32}
}

// Reentries counts the times that a site had a translation that applied, and so made no request.
func (a *Accelerator) Reentries() int { return a.reentries }

// MinElements implements interp.Accelerator.
func (a *Accelerator) MinElements() int {
	if a.policy == WhenWorthwhile {
		return minElements
	}
	return 0
}

func (a *Accelerator) regionOf(o interp.Offer, kind lower.RegionKind, operands ...value.Value) lower.Region {
	a.operands = append(a.operands[:0], operands...)
	return lower.Region{Kind: kind, Node: o.Site.Node, Frame: o.Frame, Operands: a.operands, InTry: o.InTry}
}

// Loop implements interp.Accelerator.
func (a *Accelerator) Loop(o interp.Offer, rest *interp.Rounds) (interp.Outcome, error) {
	if rest != nil && rest.Count > math.MaxInt32 {
		o.Site.Skip = math.MaxInt
		s := a.siteOf(o)
		s.refusal = &lower.Refusal{Site: s.place, Reason: "it has more rounds than an int can count"}
		return interp.Declined, nil
	}
	if a.slices(o, rest) {
		return a.loopInSlices(o, rest)
	}
	r, rounds := a.loopRegion(o, rest)
	result, done, err := a.attempt(o, &r, rounds)
	if !done && err == nil && a.slices(o, rest) {
		return a.loopInSlices(o, rest)
	}
	if !done || err != nil {
		return interp.Declined, err
	}
	return a.conclude(o, &r, rest, result), nil
}

// loopRegion returns the region for the rest of a loop, and the rounds that it stands for.
func (a *Accelerator) loopRegion(o interp.Offer, rest *interp.Rounds) (lower.Region, int) {
	if rest == nil {
		return a.regionOf(o, lower.LoopRegion), roundsBetweenOffers
	} else if rest.Items.IsDefined() {
		return a.regionOf(o, lower.LoopRegion, rest.Items), rest.Items.Len()
	}
	rounds := rest.Count - rest.Next
	if end := rest.First.Int() + rest.Count; rest.First.IsInt() && rest.Step.Int() == 1 && end <= math.MaxInt32 {
		return a.regionOf(o, lower.LoopRegion, rest.At(rest.Next), value.Int(end)), rounds
	}
	return a.regionOf(o, lower.SteppedRegion, rest.First, rest.Step, value.Int(rest.Next), value.Int(rest.Count)), rounds
}

// Launch implements interp.Accelerator.
func (a *Accelerator) Launch(o interp.Offer, l *interp.Launch) (done bool, err error) {
	o.Frame = l.Frame
	r, points := a.regionOf(o, lower.LaunchRegion), 1.0
	for _, extent := range l.Grid {
		a.operands, points = append(a.operands, value.Int(extent)), points*float64(extent)
	}
	for _, list := range [...][]int{l.Block, l.Done} {
		for _, n := range list {
			a.operands = append(a.operands, value.Int(n))
		}
	}
	r.Operands, r.Rank, r.Serial, r.Done = a.operands, len(l.Grid), l.Serial, len(l.Done)
	_, done, err = a.attempt(o, &r, int(min(points, math.MaxInt32)))
	if refusal := a.siteOf(o).refusal; !done && err == nil && a.policy == Always {
		d := source.ErrorAt(refusal.Site, fmt.Sprintf("cannot compile the kernel %s: %s", l.Kernel.Func.Name, refusal.Reason))
		return false, d.Note(source.Span{}, "it is an error only because every kernel was asked to be compiled")
	}
	return done, err
}

// Expr implements interp.Accelerator.
func (a *Accelerator) Expr(o interp.Offer) (result value.Value, done bool, err error) {
	r := a.regionOf(o, lower.ExprRegion)
	return a.attempt(o, &r, 1)
}

// Statements implements interp.Accelerator. A run is cut short before a statement that cannot be translated.
func (a *Accelerator) Statements(o interp.Offer, run []syntax.Stmt) (int, error) {
	s := a.siteOf(o)
	for {
		r, refusals := a.regionOf(o, lower.RunRegion), s.refusals
		r.Run = run[:len(run)-s.dropped]
		if _, done, err := a.attempt(o, &r, 1); done || err != nil {
			return len(r.Run), err
		}
		if s.refusals == refusals {
			return 0, nil
		}
		cause := s.refusal.Site
		for cause.Caller != nil {
			cause = cause.Caller
		}
		before := slices.IndexFunc(r.Run, func(statement syntax.Stmt) bool { return cause.Span.Start < statement.Span().End })
		if before < 2 {
			return 0, nil
		}
		s.dropped, s.nextTry, o.Site.Skip = len(run)-before, 0, 0
	}
}

// Map implements interp.Accelerator.
func (a *Accelerator) Map(o interp.Offer, f *numeric.Func, operands []value.Value) (result value.Value, done bool, err error) {
	r := a.regionOf(o, lower.MapRegion, operands...)
	r.Func = f
	return a.attempt(o, &r, 1)
}

// Call implements interp.Accelerator.
func (a *Accelerator) Call(o interp.Offer) (result value.Value, done bool, err error) {
	r := a.regionOf(o, lower.CallRegion)
	return a.attempt(o, &r, 1)
}

// attempt runs a region of so many rounds, if it has a translation that applies or deserves one.
func (a *Accelerator) attempt(o interp.Offer, r *lower.Region, rounds int) (result value.Value, done bool, err error) {
	s, e := a.siteOf(o), a.newEntry(o.Thread)
	defer a.release(e)
	if s.boxedWords > 0 && a.policy == WhenWorthwhile && estimate(r, rounds) < workPerBoxedWord*float64(s.boxedWords) {
		o.Site.Skip = pause(r, rounds) + lull(o.Site)
		return result, false, nil
	}
	v := s.find(e, r)
	if v != nil {
		a.reentries++
	} else {
		if !a.isDue(o, s, r, rounds) {
			return result, false, nil
		}
		v, err = a.compileTimed(o, s, e, r)
		if refusal, refused := errors.AsType[*lower.Refusal](err); refused && refusal.WantsSlices {
			s.pilesUp = true
			return result, false, nil
		} else if refused {
			s.kind = r.Kind
			s.refused(o.Site, refusal)
			return result, false, nil
		} else if err != nil {
			return result, false, err
		}
	}
	if s.boxedWords = e.boxes.words; r.Sliced && !s.pace.begin(v.Length) {
		return result, false, nil
	}
	result, err = a.runTimed(s, e, v, r.Frame)
	s.ran = v
	return result, true, err
}

// isDue adds an occasion to the work done at a site, and reports whether to compile now.
func (a *Accelerator) isDue(o interp.Offer, s *site, r *lower.Region, rounds int) bool {
	if a.policy == Always && r.Kind == lower.LaunchRegion {
		return true
	}
	if o.Site.Visits < s.nextTry {
		if r.Kind == lower.CallRegion && a.policy == WhenWorthwhile {
			o.Site.Skip = pause(r, rounds) + lull(o.Site) // looking for a variant costs more than a small call
		}
		return false
	}
	if a.policy == Always || a.policy == EveryLoop && r.Kind != lower.CallRegion {
		return true
	}
	if s.refusal != nil && len(s.variants) > 0 && r.Kind <= lower.SteppedRegion {
		rounds = 1 // the next round may have the types of a variant
	}
	work := estimate(r, rounds)
	if r.Kind == lower.CallRegion && work < worthwhile {
		if s.work += work * roundsBetweenOffers; !repaysEntry(r.Frame.Func) {
			s.work = 0
		}
	} else {
		s.work += work
	}
	if s.work < worthwhile {
		o.Site.Skip = pause(r, rounds)
		if work < worthwhile/100 && (r.Kind == lower.CallRegion || len(s.variants) >= manyVariants) {
			o.Site.Skip += lull(o.Site)
		}
		return false
	}
	return true
}

// lull returns how many more occasions pass at a site whose offers are small and keep coming to nothing.
func lull(s *interp.Site) int { return min(s.Visits/32, 1024) }

// pause returns how many occasions the estimate of a region has already counted.
func pause(r *lower.Region, rounds int) int {
	switch r.Kind {
	case lower.LoopRegion, lower.SteppedRegion:
		return min(rounds, worthwhile) - 1
	case lower.CallRegion:
		return roundsBetweenOffers - 1
	default:
		return 0
	}
}
