package lower

import (
	"errors"
	"fmt"
	"iter"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// maxPasses stops a region whose decisions will not settle. Ordinary ones take two to four.
	maxPasses = 100
	// maxValues bounds the IR of a region.
	maxValues = 2_000_000
)

// Options are what a translation depends on besides the region.
type Options struct {
	// Scalar is the program's precision.
	Scalar array.Elem
	// Machine describes the device to the builders of products and transforms.
	Machine kernel.Machine
	// Thread says what names mean in the library.
	Thread   value.Thread
	Analyses *Analyses
	// Loose reports whether the part of an input with a path has changed too often to specialise on.
	Loose func(path string) bool
	// Entered, if set, makes the code count its calls of the user's functions, and is told of each function.
	Entered func(*syntax.Function)
	// Debugger is nil unless the program runs under one.
	Debugger Debugger
}

// session is what the passes over one region share.
type session struct {
	Options
	region     *Region
	roots      Input
	layouts    map[string]*Layout
	surveyed   map[value.Value]*Form
	boxesCells bool // the code stores into a cell array, so all of them need their boxes
	keepsText  bool // as in Calling
	// spills lists the variables whose short vectors loops keep in memory.
	spills []*syntax.Binding
	// departed has, by first statement, why a branch is left to the interpreter.
	departed map[syntax.Stmt]*Refusal

	decisions *decision
	outlined  map[string]*decision // by signature
}

// lowerer makes one pass.
type lowerer struct {
	*session
	// revised says that a decision has changed, and restart that an input has, which makes all decisions void.
	revised, restart bool

	module  *ir.Module
	calling Calling
	entry   *unit
	units   map[string]*unit
	calls   []pendingCall
	inlined map[*syntax.Function]int

	arguments  []argument
	argumentOf map[*ir.Value]int
	sizes      map[int64]int
	buffers    map[any]int
	functions  map[value.Value]*Input
	lenders    []*Input
	passedOn   map[*Input]bool // as they are, in a Form
	wanted     map[*ir.Value]bool
	assumed    assumptions

	formerInts map[*ir.Value]formerInt
	doubted    *Refusal

	// stores lists the buffers written so far, in order. A nil stands for any.
	stores []*ir.Value
	// filled says up to where slices have been stored.
	filled map[filling]*ir.Value
	// readsFields and servesEvents say whether fields are read on entry, and whether a service may change one.
	readsFields, servesEvents bool

	transforms transforms
	departures departures
	// lastRound is how a sliced loop ends for good.
	lastRound *exit
	// hostLoops has the loops that the user has written in host code.
	hostLoops map[source.Span]bool
	// repeatsUse says that code for the elements of an array is being emitted again, for other elements.
	repeatsUse bool

	context
}

// context is where code is being generated.
type context struct {
	*unit
	frame *activation
	node  syntax.Node
	// loops counts the loops around this point, and parallel is the outermost one whose rounds must not collide.
	loops    int
	parallel *decision
	launch   *launch
	forced   forcedNest
	branches *branch
	taps     *taps
	trail    *trail
	// departsAt starts the innermost branch that could be left to the interpreter.
	departsAt syntax.Stmt
	// discarded is the expression, if any, whose value nothing reads.
	discarded syntax.Node
}

// unit is a function of the module.
type unit struct {
	b          *ir.Builder
	loaded     map[*Input]symbol
	parameters map[int]*ir.Value
	borrowed   []int // the arguments of the entry function that follow its own parameters
}

// activation is a call of a Quasar function that is being inlined.
type activation struct {
	fn       *syntax.Function
	slots    []symbol
	journal  []change
	live     *liveness
	caller   *activation
	from     *source.Site
	unit     *unit
	finished bool

	decision                    *decision
	visits                      map[syntax.Node]int
	flags                       map[int]*flag // by slot
	onBreak, onContinue, onExit *exit
}

// decision is what the passes have learnt about one place in the code, for one chain of calls that leads there.
type decision struct {
	inner map[occurrence]*decision

	inMemory bool        // the array made here is stored at once
	sources  []*decision // of the small arrays that merge into this one

	placements map[int]*placement // of a merge, by slot
	isLoop     bool               // of a merge, or of a nest that is not unrolled as taps

	met, outlined          bool // of a call
	decided                bool // a branch is chosen on entry, a short loop unrolled, or an int no flag
	usesBlocks, hasBarrier bool // of a launch

	inOrder bool  // a parallel loop has something in it that must run in order
	result  *Form // of an output of a kernel, or of a function that is not inlined once a path has returned
}

type occurrence struct {
	node  syntax.Node
	count int
}

// deadEnd unwinds the translation of code that control cannot get past.
type deadEnd struct{}

// Translate returns the program for a region, or a *Refusal.
func Translate(region *Region, options Options) (*Program, error) {
	s := &session{
		Options: options, region: region, layouts: map[string]*Layout{}, surveyed: map[value.Value]*Form{},
		departed: map[syntax.Stmt]*Refusal{},
	}
	for range maxPasses {
		if s.decisions == nil {
			s.decisions, s.outlined = &decision{}, map[string]*decision{}
		}
		l := &lowerer{
			session: s, module: &ir.Module{ExactFailures: region.InTry}, units: map[string]*unit{}, inlined: map[*syntax.Function]int{},
			argumentOf: map[*ir.Value]int{}, sizes: map[int64]int{}, buffers: map[any]int{}, wanted: map[*ir.Value]bool{},
			functions: map[value.Value]*Input{}, passedOn: map[*Input]bool{}, formerInts: map[*ir.Value]formerInt{},
			filled: map[filling]*ir.Value{}, hostLoops: map[source.Span]bool{},
			assumed: assumptions{computable: map[*ir.Value]bool{}, terms: map[*ir.Value]int{}, limits: map[*ir.Value]limits{}},
		}
		err := l.pass()
		switch {
		case l.restart:
			s.decisions = nil
		case l.revised:
		case err != nil:
			return nil, err
		default:
			l.calling.Args, l.calling.Assumptions = len(l.arguments), l.calling.Assumptions.needed()
			l.calling.KeepsText = s.keepsText
			l.roots.forget()
			if l.Entered != nil {
				l.reportCounts()
			}
			return &Program{l.module, l.calling}, nil
		}
	}
	return nil, &Refusal{Site: region.site(), Reason: "its types do not settle"}
}

func (l *lowerer) pass() (err error) {
	defer func() {
		problem := recover()
		if refusal, ok := problem.(*Refusal); ok {
			err = refusal
		} else if problem != nil {
			panic(problem)
		}
	}()
	l.entry = l.newUnit("region", l.region.site())
	l.unit, l.node = l.entry, l.region.Node
	l.translateRegion()
	l.keepIdentities()
	l.completeCalls()
	l.recallShared()
	l.module.SealedServices = !l.servesEvents
	if l.readsFields && l.servesEvents {
		l.refuse("it reads fields that an event handler could change")
	}
	if l.doubted != nil {
		return l.doubted
	}
	if l.Debugger != nil && !l.revised && !l.restart {
		(&measurer{l, map[*ir.Value]typical{}}).measure()
	}
	return nil
}

func (l *lowerer) newUnit(name string, site *source.Site) *unit {
	f := l.module.NewFunc(name)
	f.Site = site
	return &unit{b: ir.NewBuilder(f), loaded: map[*Input]symbol{}, parameters: map[int]*ir.Value{}}
}

func (l *lowerer) newActivation(fn *syntax.Function, d *decision, from *source.Site) *activation {
	return &activation{
		fn: fn, slots: make([]symbol, len(fn.Locals)), live: l.Analyses.liveness(fn),
		caller: l.frame, from: from, unit: l.unit, decision: d, visits: map[syntax.Node]int{}, flags: map[int]*flag{},
	}
}

// nextDecision returns the decision for the next thing that the current node does.
func (l *lowerer) nextDecision() *decision {
	l.frame.visits[l.node]++
	return l.frame.decision.at(occurrence{l.node, l.frame.visits[l.node]})
}

func (d *decision) at(key occurrence) *decision {
	if d.inner == nil {
		d.inner = map[occurrence]*decision{}
	}
	if d.inner[key] == nil {
		d.inner[key] = &decision{}
	}
	return d.inner[key]
}

// revise sets a flag of a decision.
func (l *lowerer) revise(flag *bool) {
	if !*flag {
		*flag, l.revised = true, true
	}
}

// at makes a node the place of the code that follows, and returns the function that goes back.
func (l *lowerer) at(node syntax.Node) func() {
	b, outer, site := l.b, l.node, l.b.Site
	l.node, b.Site = node, &source.Site{Span: node.Span(), Function: l.frame.fn.Name, Caller: l.frame.from}
	return func() { l.node, b.Site = outer, site }
}

// reach translates code that control may not get past, such as the contents of a block.
func (l *lowerer) reach(translate func()) {
	outer, site := l.context, l.b.Site
	defer func() {
		problem := recover()
		if problem != nil && problem != (deadEnd{}) {
			panic(problem)
		}
		l.context, outer.b.Site = outer, site
	}()
	translate()
}

// goOn gives up on the current block if control cannot get here.
func (l *lowerer) goOn() {
	if !l.b.Reachable() {
		panic(deadEnd{})
	}
}

// refuse gives up on the region, unless a branch around this code can be ruled out on entry, or left to the interpreter.
func (l *lowerer) refuse(format string, args ...any) {
	l.decideBranches()
	refusal := &Refusal{Site: l.b.Site, Reason: fmt.Sprintf(format, args...)}
	l.departRather(refusal)
	panic(refusal)
}

// decideBranches lets the next pass know more here, at the price of more code or a narrower guard.
func (l *lowerer) decideBranches() {
	for around := l.branches; around != nil; around = around.outer {
		if !around.long {
			l.revise(&around.decision.decided)
		}
	}
}

// startOver ends a pass that has revised something which the code so far depends on.
func (l *lowerer) startOver() { panic(&Refusal{Site: l.b.Site, Reason: "its types do not settle"}) }

// must fails here if there is an error.
func (l *lowerer) must(err error) {
	if err != nil {
		l.fail(func(*blanks) error { return err })
	}
}

// fail makes the program fail here.
func (l *lowerer) fail(problem func(*blanks) error) { l.require(l.b.Bool(false), problem) }

// require makes the program fail here unless a condition holds.
func (l *lowerer) require(condition *ir.Value, problem func(*blanks) error) {
	if l.b.Decide(condition).IsTrue() {
		return
	}
	fill, site := &blanks{l: l}, l.b.Site
	err := problem(fill)
	if d, ok := errors.AsType[*source.Diagnostic](err); ok {
		l.b.Site = &source.Site{Span: d.Span, Function: site.Function, Caller: site.Caller}
		l.calling.Faults = append(l.calling.Faults, d)
	}
	pieces, numbers := fill.split(messageOf(err))
	pieces, numbers = l.addWitnesses(site, pieces, numbers)
	l.b.Check(condition, pieces, numbers...)
	l.b.Site = site
	l.goOn()
}

// messageOf returns the text of an error without its place.
func messageOf(err error) string {
	if d, ok := errors.AsType[*source.Diagnostic](err); ok {
		return d.Message
	}
	return err.Error()
}

// emittedSince visits the operations, nested ones too, that the current block has gained since it had so many.
func (l *lowerer) emittedSince(first int) iter.Seq[*ir.Value] {
	values := l.b.Block().Values
	return (&ir.Block{Values: values[min(first, len(values)):], End: &ir.Value{}}).All()
}

// isDevice reports whether the current code has the semantics of a kernel.
func (l *lowerer) isDevice() bool { return l.frame.fn.Device }
