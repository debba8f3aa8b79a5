package lower

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// This file spares a new array the elements that slices overwrite before anything has read them.

// isNewZeros reports whether the current block has made an array of zeros.
func (l *lowerer) isNewZeros(a *dense) bool {
	return a.buffer.Op == ir.OpAlloc && a.buffer.Int != 0 && a.buffer.Block == l.b.Block()
}

// hasTouched reports whether any code has read or passed on a new array, or if stores count, stored in it.
func (l *lowerer) hasTouched(a *dense, storesCount bool) bool {
	for v := range l.emittedSince(slices.Index(l.b.Block().Values, a.buffer)) {
		if v.Op != ir.OpView && v.Uses(a.buffer) || v.IsAccess() && (storesCount || v.Op != ir.OpStore) && v.Buffer() == a.buffer {
			return true
		}
	}
	return false
}

// filling is a dimension of a new array of zeros.
type filling struct {
	buffer    *ir.Value
	dimension int
}

// noteFilled leaves a new array unzeroed once slices along one dimension have filled it in order, if nothing has looked at it.
func (l *lowerer) noteFilled(a *dense, s *selection) {
	isPart := func(a axis) bool { return a.form != wholeAxis }
	b, d := l.b, slices.IndexFunc(s.axes, isPart)
	if !l.isNewZeros(a) || !s.checked || d < 0 ||
		slices.ContainsFunc(s.axes[d+1:], isPart) || s.axes[d].list != nil || !s.axes[d].step.IsInt(1) && s.axes[d].form != singleAxis ||
		!slices.Equal(s.extents, a.extents) {
		return
	}
	meets := func(x, y *ir.Value) bool { equal, known := l.decide(b.Eq(x, y)); return equal && known }
	if !meets(s.axes[d].first, cmp.Or(l.filled[filling{a.buffer, d}], b.Int(0))) {
		return
	}
	end := b.Add(s.axes[d].first, s.axes[d].count)
	if l.filled[filling{a.buffer, d}] = end; meets(end, s.extents[d]) && !l.hasTouched(a, false) {
		a.buffer.Int = 0
	}
}

// storesAround stores an operand in a box within a copy or within zeros, and their own elements only around that.
// It reports false, having done nothing, in any other case.
func (l *lowerer) storesAround(t tensor, s *selection, operand symbol) bool {
	isOdd := func(a axis) bool { return a.list != nil || a.form == singleAxis || !a.step.IsInt(1) }
	if _, few := l.positionsOf(s); few || s.mode != syntax.Checked || s.overflow == numeric.Checked ||
		slices.ContainsFunc(s.axes, isOdd) || len(s.axes) != len(t.header().extents) {
		return false
	}
	switch t := l.current(t).(type) {
	case *lazy:
		if t.block != l.b.Block() || t.cost() > loadCost+2 {
			return false
		}
		from := l.source(t, s, operand)
		if t.stored != nil {
			return false // the operand is the array itself, and had to be stored
		}
		l.check(s)
		a := l.allocate(arrayHeader{elem: t.elem, extents: t.extents}, false)
		l.fillAround(a, s, from, func(p *position) number { return l.element(t, p) })
		t.stored = a
		return true
	case *dense:
		if !l.isNewZeros(t) || s.isWhole() || !l.leavesThinMargin(s) || l.mayRead(operand, t) {
			return false
		}
		from := l.source(t, s, operand)
		if l.hasTouched(t, true) {
			return false
		}
		l.check(s)
		l.fillAround(t, s, from, func(*position) number { return l.zeroOf(t.elem) })
		t.buffer.Int = 0
		l.noteStore(t.buffer)
		return true
	}
	return false
}

// mayRead reports whether the elements of an operand may come from the memory of an array.
func (l *lowerer) mayRead(operand symbol, a *dense) bool {
	switch t := operand.(type) {
	case *dense:
		return l.mayAlias(t.buffer, a.buffer)
	case *lazy:
		return slices.ContainsFunc(t.reads, func(read *ir.Value) bool { return l.mayAlias(read, a.buffer) }) || t.stored != nil && l.mayRead(t.stored, a)
	}
	return false
}

// leavesThinMargin reports whether a box is all of an array but for a border.
func (l *lowerer) leavesThinMargin(s *selection) bool {
	const thickest = 32
	for d, box := range s.axes {
		if thin, known := l.decide(l.b.Le(l.b.Sub(s.extents[d], box.count), l.b.Int(thickest))); !known || !thin {
			return false
		}
	}
	return true
}

// fillAround stores every element of an array, row by row: those of a box from a recipe, and the others from old.
func (l *lowerer) fillAround(a *dense, s *selection, from recipe, old func(*position) number) {
	b := l.b
	keep := func(outer []*ir.Value) {
		l.nest(a.extents[len(outer):], ir.Parallel, func(inner []*ir.Value) {
			p := &position{indices: slices.Concat(outer, inner)}
			l.repeating(true, func() { l.storeElement(a.elem, l.placeAt(a, p), old(p), numeric.Unchecked) })
		})
	}
	var fill func(indices, inBox []*ir.Value)
	fill = func(indices, inBox []*ir.Value) {
		d := len(indices)
		if d == len(s.axes) {
			l.storeElement(a.elem, l.placeAt(a, &position{indices: indices}), from.element(&position{indices: inBox}), s.overflow)
			return
		}
		box, extent := s.axes[d], a.extents[d]
		with := func(i *ir.Value) []*ir.Value { return append(slices.Clip(indices), i) }
		inside := func(i *ir.Value) { fill(with(i), append(slices.Clip(inBox), b.Sub(i, box.first))) }
		if d < lastLong(a.extents) {
			l.nest([]*ir.Value{extent}, ir.Parallel, func(i []*ir.Value) {
				side := func(emit func()) ir.Body { return func() []*ir.Value { l.reach(emit); return nil } }
				b.If(b.Within(b.Sub(i[0], box.first), box.count), side(func() { inside(i[0]) }), side(func() { keep(with(i[0])) }))
			})
			return
		}
		// The box has not been checked if it is empty along any dimension.
		lo := b.Min(b.Max(box.first, b.Int(0)), extent)
		hi := b.Add(lo, b.Min(box.count, b.Sub(extent, lo)))
		margin := func(from, to, width *ir.Value) {
			schedule := ir.Parallel
			if isChannels(width) {
				schedule = ir.Serial
			}
			l.span(from, to, schedule, func(i *ir.Value) { keep(with(i)) })
		}
		margin(b.Int(0), lo, box.first)
		l.span(lo, hi, ir.Parallel, inside)
		margin(hi, extent, b.Sub(extent, b.Add(box.first, box.count)))
	}
	fill(nil, nil)
}
