package interp

import (
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Debugger is told of the points that it arms. Its methods are called on the program's goroutine, which they hold up
// for as long as they like. A point that is not armed costs nothing: arming opens a detour.
type Debugger interface {
	// Attach is given a function that any goroutine may call, to have Heed called soon.
	Attach(alert func())
	// Heed is called at the next call or round after an alert. Arms is then asked again.
	Heed()
	// Knows reports whether a file has points.
	Knows(file *source.File) bool
	Arms(p syntax.Point) bool
	// Reach is called at an armed point. It reports whether Arms must be asked again.
	Reach(p syntax.Point, at Halt) (changed bool)
	// Fail is called before a failure unwinds anything. Arms is then asked again.
	Fail(d *source.Diagnostic, at Halt, inTry bool)
	// Offered is told of each site before its work may go to compiled code, and of nil afterwards.
	Offered(site *Site)
	// Interprets reports whether an offer must be declined so that a step can end. If isOperation is set, the work has
	// no points of its own, only in the functions that it calls.
	Interprets(at Halt, isOperation bool) bool
	// MayStop reports whether any point is armed.
	MayStop() bool
	// Wants says which threads of a launch may still stop, if they run no other functions than those given. The
	// positions lie in the grid.
	Wants(launch int, grid []int, functions []*syntax.Function) (all bool, positions [][]int)
}

// debugging is the state of a run under a Debugger.
type debugging struct {
	Debugger
	points []*point
	// evaluating is set while the debugger itself runs code, which then stops nowhere.
	evaluating bool
	// changes counts the times that the debugger may have changed its mind, and launches those that it was asked about.
	changes, launches int
}

// point is a syntax.Point among the instructions. It is open while it is armed.
type point struct {
	syntax.Point
	*detour
}

// point appends one, if a debugger can stop in this function.
func (c *compiler) point(at syntax.Point) {
	d := c.debugging
	if d == nil || !d.Knows(c.At.File) {
		return
	}
	p := &point{Point: at}
	p.detour = c.detour(p.reach)
	p.setOpen(d.Arms(at))
	d.points = append(d.points, p)
}

func (p *point) reach(f *frame) *instruction {
	if d := f.t.debugging; !d.evaluating && d.Reach(p.Point, Halt{f.t}) {
		d.rearm()
		at := p.Span()
		f.t.poll(&at) // a run that was ended at the stop must not go on
	}
	return p.next
}

func (d *debugging) rearm() {
	d.changes++
	for _, p := range d.points {
		if armed := d.Arms(p.Point); armed != p.isOpen {
			p.setOpen(armed)
		}
	}
}

// heed lets the debugger have its say after an alert. An interruption stays pending.
func (t *thread) heed() {
	if d := t.debugging; d != nil && !d.evaluating && t.alerted.Swap(false) {
		if t.ctx.Err() != nil {
			t.alerted.Store(true)
		}
		d.Heed()
		d.rearm()
	}
}

// heedIfAlerted is for after work that may have taken long, so that the next statement has the latest breakpoints.
func (t *thread) heedIfAlerted() {
	if t.alerted.Load() {
		t.heed()
	}
}

func (t *thread) showFailure(d *source.Diagnostic) {
	if debugging := t.debugging; debugging != nil && !debugging.evaluating && t.ctx.Err() == nil {
		debugging.Fail(d, Halt{t}, t.tries > 0)
		debugging.rearm()
	}
}

// stepping is the accelerator of a run under a debugger. It declines what a step would end in.
type stepping struct{ Accelerator }

func (o Offer) begin() { o.Thread.(*thread).debugging.Offered(o.Site) }

// declines begins the offer if it does not.
func declines(o Offer, isOperation bool) bool {
	t := o.Thread.(*thread)
	if t.heedIfAlerted(); !t.debugging.evaluating && t.debugging.Interprets(Halt{t}, isOperation) {
		return true
	}
	o.begin()
	return false
}

func (o Offer) finish() {
	t := o.Thread.(*thread)
	t.debugging.Offered(nil)
	t.heedIfAlerted()
}

func (s stepping) Loop(o Offer, rest *Rounds) (Outcome, error) {
	if declines(o, false) {
		return Declined, nil
	}
	defer o.finish()
	return s.Accelerator.Loop(o, rest)
}

func (s stepping) Statements(o Offer, run []syntax.Stmt) (int, error) {
	if declines(o, false) {
		return 0, nil
	}
	defer o.finish()
	return s.Accelerator.Statements(o, run)
}

func (s stepping) Call(o Offer) (value.Value, bool, error) {
	if declines(o, false) {
		return value.Value{}, false, nil
	}
	defer o.finish()
	return s.Accelerator.Call(o)
}

func (s stepping) Expr(o Offer) (value.Value, bool, error) {
	if declines(o, true) {
		return value.Value{}, false, nil
	}
	defer o.finish()
	return s.Accelerator.Expr(o)
}

func (s stepping) Launch(o Offer, l *Launch) (bool, error) {
	o.begin()
	defer o.finish()
	return s.Accelerator.Launch(o, l)
}

func (s stepping) Map(o Offer, f *numeric.Func, operands []value.Value) (value.Value, bool, error) {
	o.begin()
	defer o.finish()
	return s.Accelerator.Map(o, f, operands)
}
