package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

const (
	// skimmedStretch is how many iterations are tested at once.
	skimmedStretch = 64
	// longestRun bounds the iterations that run without a test. Each test that finds something doubles their number.
	longestRun = 4096
)

// SkimSearches speeds up a serial loop that does nothing in most iterations, such as the search for the place of a
// maximum, for a first match or for a list of points. A parallel loop first tests whether anything happens in a stretch.
func SkimSearches(c *Context, f *ir.Func) {
	d := NewDependences(f)
	RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		s := d.planSkim(loop)
		if s == nil {
			return nil
		}
		c.Remark(loop.Site, "skips the stretches in which nothing happens")
		return s.emit
	})
}

// skim is a loop whose iterations change nothing unless a test says so.
type skim struct {
	loop *ir.Value
	// idleSide has the empty side of each branch whose other side is an event.
	idleSide map[*ir.Value]*ir.Block
	events   []event
}

// event is something that happens when a value is not its usual one. Without a value to compare, that is a truth.
type event struct {
	value, usual *ir.Value
	usualTruth   bool
}

func (d Dependences) planSkim(loop *ir.Value) *skim {
	const largestTest = 48
	if !isLongSerial(loop) {
		return nil
	}
	s, size, sweeps := &skim{loop: loop, idleSide: map[*ir.Value]*ir.Block{}}, 0, false
	isUnfit := func(v *ir.Value) bool {
		size++
		if v.Op != ir.OpLoad {
			return !v.Op.IsPure() && v.Op != ir.OpIf && v.Op != ir.OpYield
		}
		along := d.sweptDimension(v, loop)
		sweeps = sweeps || along >= 0
		return along < 0 && slices.ContainsFunc(v.Indices(), loop.Body().Defines) || loop.Body().Defines(v.View())
	}
	for _, v := range loop.Body().Values {
		switch {
		case v.Op == ir.OpCheck:
			s.events = append(s.events, event{value: v.Args[0], usualTruth: true})
		case v.Op == ir.OpIf && s.addBranch(v):
		case v.Holds(isUnfit) || size > largestTest:
			return nil
		}
	}
	for k, carried := range loop.Carried() {
		if !s.keeps(loop.Body().End.Args[k], carried) {
			return nil
		}
	}
	if !sweeps || len(s.events) == 0 {
		return nil
	}
	return s
}

// sweptDimension returns the dimension of the elements, or pixels, that an access takes one after another, or -1.
func (d Dependences) sweptDimension(access, loop *ir.Value) int {
	along := slices.IndexFunc(access.Indices(), loop.Body().Defines)
	if along < 0 {
		return -1
	}
	moving, _ := d.affines.Of(AwayFromBorders(access.Indices()[along])).Split(loop.Body())
	if !slices.Equal(moving.Terms, []Term{{loop.Index(), 1}}) || slices.ContainsFunc(access.Indices()[along+1:], loop.Body().Defines) ||
		slices.ContainsFunc(access.View().Extents()[along+1:], func(extent *ir.Value) bool { return extent.Range.Max > MaxChannels }) {
		return -1
	}
	return along
}

// addBranch notes a branch if one side is empty and the other has effects, or changes what the loop carries.
func (s *skim) addBranch(branch *ir.Value) bool {
	isIdle := func(side *ir.Block) bool { return len(side.Values) == 0 && side.End.Op == ir.OpYield }
	idle := slices.IndexFunc(branch.Blocks, isIdle)
	if idle < 0 || onlyReads(branch.Blocks[1-idle]) && !branch.Holds((*ir.Value).IsLoop) && !slices.ContainsFunc(branch.Results, s.loop.Body().End.Uses) {
		return false
	}
	s.idleSide[branch] = branch.Blocks[idle]
	s.events = append(s.events, event{value: branch.Args[0], usualTruth: idle == 0})
	return true
}

// keeps reports whether the next value of a carried one is usually the same, and notes when it is not.
func (s *skim) keeps(next, carried *ir.Value) bool {
	switch next.Op {
	case ir.OpResult:
		idle := s.idleSide[next.Owner]
		return idle != nil && s.keeps(idle.End.Args[slices.Index(next.Owner.Results, next)], carried)
	case ir.OpSelect:
		arm := slices.Index(next.Args[1:], carried)
		s.events = append(s.events, event{value: next.Args[0], usualTruth: arm == 0})
		return arm >= 0
	case ir.OpAdd: // which may count
		s.events = append(s.events, event{value: next, usual: carried})
		return next.Type.IsInt() && next.Uses(carried) && slices.ContainsFunc(next.Args, func(v *ir.Value) bool { return v.Op == ir.OpSelect })
	case ir.OpMin, ir.OpMax, ir.OpLesser, ir.OpGreater:
		s.events = append(s.events, event{value: next, usual: carried})
		return next.Uses(carried)
	}
	return next == carried
}

func (s *skim) emit(r *ir.Rewriter) {
	lo, hi := r.Map(s.loop.Args[0]), r.Map(s.loop.Args[1])
	initial := append([]*ir.Value{lo, r.Int(skimmedStretch)}, r.MapAll(s.loop.Initial())...)
	r.BindAll(s.loop.Results, r.While(initial, func(state []*ir.Value) *ir.Value { return r.Lt(state[0], hi) }, func(state []*ir.Value) []*ir.Value {
		start, run, carried := r.Max(r.PinWithin(state[0], s.loop.Index().Range), lo), state[1], state[2:]
		upTo := func(length *ir.Value) *ir.Value { return r.Min(r.Add(start, length), hi) }
		tested := upTo(r.Int(skimmedStretch))
		return r.If(s.emitTest(r.Fork(), start, tested, carried), func() []*ir.Value {
			end := upTo(r.PinWithin(run, ir.Range{Min: skimmedStretch, Max: longestRun}))
			return append([]*ir.Value{end, r.Min(r.MulInt(run, 2), r.Int(longestRun))}, r.CopyFor(s.loop, ir.Counter{Lo: start, Hi: end, Schedule: ir.Serial}, carried)...)
		}, func() []*ir.Value { return append([]*ir.Value{tested, initial[1]}, carried...) })
	})[2:])
}

// emitTest returns whether any iteration of a stretch has an event, as things stand before it.
func (s *skim) emitTest(r *ir.Rewriter, start, end *ir.Value, carried []*ir.Value) *ir.Value {
	r.Rule = func(v *ir.Value) bool {
		if idle := s.idleSide[v]; idle != nil {
			r.BindAll(v.Results, r.MapAll(idle.End.Args))
			return true
		}
		if v.Op == ir.OpLoad {
			loadAhead(r, v)
		}
		return v.Op == ir.OpLoad || v.Op == ir.OpCheck
	}
	counter := ir.Counter{Lo: start, Hi: end, Schedule: ir.Parallel, Reductions: []ir.Op{ir.OpOr}}
	return r.For(counter, []*ir.Value{r.Bool(false)}, func(i *ir.Value, found []*ir.Value) []*ir.Value {
		r.Inline(s.loop.Body(), append([]*ir.Value{i}, carried...)...)
		happens := r.Bool(false)
		for _, e := range s.events {
			if e.usual != nil {
				happens = r.Or(happens, differ(r.Builder, r.Map(e.value), r.Map(e.usual)))
			} else {
				happens = r.Or(happens, r.Xor(r.Map(e.value), r.Bool(e.usualTruth)))
			}
		}
		return []*ir.Value{r.Or(found[0], happens)}
	})[0]
}
