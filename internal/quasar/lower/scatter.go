package lower

import (
	"fmt"
	"iter"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// source returns how to read what is stored in a selection at each of its positions, after checking the shape.
func (l *lowerer) source(target tensor, s *selection, operand symbol) recipe {
	t, isArray := operand.(tensor)
	if l.isCell(operand) {
		l.refuse("it stores a cell array in an array")
	}
	if s.shape == nil || !isArray || l.areOnes(t.header().extents).IsTrue() {
		n := l.requireNumber(operand, func(fill *blanks) error {
			return fmt.Errorf("cannot store %s in one element of %s", fill.describe(operand), fill.describe(target))
		})
		return recipe{flat: true, element: func(*position) number { return n }}
	}
	b := l.b
	t = l.current(t)
	extents := t.header().extents
	own, wanted := withoutOnes(extents), withoutOnes(s.shape)
	if len(own) == len(wanted) {
		if same, known := l.decide(l.sameExtents(own, wanted)); known && same {
			return l.reshaping(t, s.shape)
		}
	}
	count := l.count(extents)
	fits := b.Or(b.Or(l.sameApartFromOnes(own, wanted), l.areOnes(own)), b.And(b.Eq(count, b.Int(0)), b.Eq(l.count(s.shape), b.Int(0))))
	l.require(fits, func(fill *blanks) error {
		return fmt.Errorf("cannot store %s in a selection of size %s", fill.describe(operand), fill.shape(s.shape))
	})
	if len(own) > 1 && !isFlat(t) {
		t = l.inMemory(t)
	}
	return recipe{operands: []tensor{t}, flat: true, element: func(p *position) number {
		offset := b.Min(l.offsetOf(p, s.shape), b.Max(b.AddInt(count, -1), b.Int(0)))
		if len(own) > 1 {
			return l.element(t, &position{offset: offset})
		}
		return l.element(t, &position{indices: l.spreadOver(extents, []*ir.Value{offset})})
	}}
}

// sameApartFromOnes returns whether two shapes are equal once the extents that turn out to be 1 are dropped.
func (l *lowerer) sameApartFromOnes(x, y []*ir.Value) *ir.Value {
	squeezed := func(extents []*ir.Value) []*ir.Value {
		kept := l.padded(nil, max(len(x), len(y)))
		for _, extent := range slices.Backward(extents) {
			for d := len(kept) - 1; d > 0; d-- {
				kept[d] = l.b.Select(l.isOne(extent), kept[d], kept[d-1])
			}
			kept[0] = l.b.Select(l.isOne(extent), kept[0], extent)
		}
		return kept
	}
	return l.sameExtents(squeezed(x), squeezed(y))
}

// scatter stores an operand in the selected elements, and returns the array as it is afterwards.
func (l *lowerer) scatter(target tensor, s *selection, operand symbol) tensor {
	positions, unrolled := l.positionsOf(s)
	if v, ok := target.(*small); ok && !unrolled { // by way of memory
		return l.changed(v, l.itemsOf(l.scatter(l.materialise(v), s, operand), len(v.items)))
	}
	if s.shape == nil {
		l.check(s)
	}
	viaCopy := l.nextDecision()
	if t, ok := operand.(tensor); ok && viaCopy.inMemory {
		operand = l.materialise(l.current(t))
	}
	from := l.source(target, s, operand)
	l.check(s)
	numbers := mapped(positions, from.element) // all are read before any is written
	if v, ok := target.(*small); ok {
		return l.scatterInRegisters(v, s, positions, numbers)
	}
	a := target.(*dense)
	for i, p := range positions {
		l.storeElement(a.elem, l.placeOf(a, s, p), numbers[i], s.overflow)
	}
	if !unrolled {
		outer := l.b.Block()
		if slices.ContainsFunc(from.operands, runsAcross) {
			outer = nil // rows may be spelt out, so that a constant index is not the only one
		}
		l.eachSelected(s, from, func(p *position) {
			first := len(l.b.Block().Values)
			n, place := from.element(p), l.placeOf(a, s, p)
			if l.readsElsewhere(l.emittedSince(first), place, outer, s.mayRepeat()) {
				l.revise(&viaCopy.inMemory)
			}
			l.storeElement(a.elem, place, n, s.overflow)
		})
	}
	l.noteStore(a.buffer)
	l.noteFilled(a, s)
	return a
}

// positionsOf lists the positions of a selection if they are few.
func (l *lowerer) positionsOf(s *selection) (positions []*position, ok bool) {
	if s.shape == nil {
		return []*position{{}}, true
	}
	shape, fixed := constantShape(s.shape)
	if !fixed || !l.fitsRegisters(shape) {
		return nil, false
	}
	for i := range product(shape) {
		positions = append(positions, &position{indices: l.coordinates(l.b.Int(i), s.shape)})
	}
	return positions, true
}

// eachSelected emits loops over a selection, in a form that suits what is stored in it.
func (l *lowerer) eachSelected(s *selection, from recipe, body func(*position)) {
	switch {
	case s.mayRepeat() || l.region.InTry && s.overflow == numeric.Checked:
		l.nest(s.shape, ir.Auto, func(indices []*ir.Value) { body(&position{indices: indices}) })
	case from.flat && (s.isWhole() || s.planeRank() > 0):
		l.nest([]*ir.Value{l.count(s.shape)}, ir.Parallel, func(i []*ir.Value) { body(&position{offset: i[0]}) })
	default:
		l.sweep(s.shape, from.operands, body)
	}
}

func (l *lowerer) placeOf(a *dense, s *selection, p *position) ir.Place {
	if rank := s.planeRank(); p.offset != nil && rank > 0 {
		channel := mapped(s.axes[rank:], func(a axis) *ir.Value { return a.first })
		return l.place(a, slices.Concat([]*ir.Value{l.count(s.shape)}, s.extents[rank:]), slices.Concat([]*ir.Value{p.offset}, channel), l.b.Bool(true))
	} else if p.offset != nil {
		return l.placeAt(a, p)
	}
	indices, valid := l.locate(s, p)
	return l.place(a, s.extents, indices, valid)
}

// readsElsewhere reports whether the code of one round of some loops loads an element that another may store.
// An index from outer, unless that is nil, is the same in all. Repeats says that two rounds may store the same one.
func (l *lowerer) readsElsewhere(code iter.Seq[*ir.Value], stored ir.Place, outer *ir.Block, repeats bool) bool {
	return slices.ContainsFunc(slices.Collect(code), func(v *ir.Value) bool {
		if v.Op != ir.OpLoad || !l.mayAlias(v.Buffer(), stored.View.Args[0]) {
			return false
		}
		if repeats || !slices.Equal(v.View().Extents(), stored.View.Extents()) {
			return true
		}
		elsewhere := false
		for d, index := range stored.Indices {
			loaded, fixed := v.Indices()[d], outer != nil && index.Block.Encloses(outer)
			if (fixed || outer != nil && loaded.Block.Encloses(outer)) && l.differ(loaded, index) {
				return false
			}
			elsewhere = elsewhere || !fixed && loaded != index
		}
		return elsewhere
	})
}

// differ reports whether two ints are certainly not equal.
func (l *lowerer) differ(x, y *ir.Value) bool {
	isNonzero := func(gap *ir.Value) bool { return gap.Range.Min > 0 || gap.Range.Max < 0 }
	return isNonzero(l.b.Sub(x, y)) || isNonzero(l.b.Sub(y, x))
}

func (l *lowerer) scatterInRegisters(v *small, s *selection, positions []*position, numbers []number) tensor {
	items := slices.Clone(v.items)
	for k, p := range positions {
		indices, valid := l.locate(s, p)
		offset, n := l.offsetOf(&position{indices: indices}, s.extents), l.castWith(numbers[k], v.elem, s.overflow)
		l.unrollAround(offset)
		for i := range items {
			items[i] = l.selectNumber(l.b.And(l.b.Decide(valid), l.b.Eq(offset, l.b.Int(i))), n, items[i])
		}
	}
	return l.changed(v, items)
}

// updateAtomically combines an operand with the selected elements, each in one step. What cannot be done
// that way makes the loops around it run in order.
func (l *lowerer) updateAtomically(a *dense, s *selection, u *updater, operand symbol) symbol {
	t, isArray := operand.(tensor)
	byParts := u.op == syntax.Add || u.op == syntax.Sub
	elementwise := !isArray || s.shape == nil || len(withoutOnes(t.header().extents)) == len(withoutOnes(s.shape)) &&
		(u.op != syntax.Mul || len(withoutOnes(s.shape)) < 2)
	if !elementwise || a.elem.IsComplex() && !byParts || s.overflow == numeric.Checked || u.op == syntax.Pow && s.shape != nil {
		l.revise(&l.parallel.inOrder)
		return operand
	}
	if z, ok := operand.(*lazy); ok && l.mayRead(z, a) {
		operand = l.inMemory(z)
	}
	from := l.source(a, s, operand)
	update := func(p *position, n number) number { return l.atomic(a.elem, l.placeOf(a, s, p), u, n, s.overflow) }
	positions, unrolled := l.positionsOf(s)
	results := mapped(positions, from.element)
	for i, p := range positions {
		results[i] = update(p, results[i])
	}
	if !unrolled {
		l.eachSelected(s, from, func(p *position) { update(p, from.element(p)) })
	}
	if l.noteStore(a.buffer); s.shape == nil {
		return results[0]
	} else if unrolled {
		return l.newSmall(arrayHeader{elem: a.elem, extents: s.shape}, results)
	}
	return l.gather(a, s)
}

// atomic combines a number with an element in one step for each of its parts, and returns the new element.
func (l *lowerer) atomic(elem array.Elem, p ir.Place, u *updater, n number, overflow numeric.Overflow) number {
	operands := []number{n}
	if elem.IsComplex() {
		operands = mapped(l.cast(n, elem).Parts(), numeric.Real)
	} else if n.Elem.IsComplex() {
		l.cast(n, elem) // fails
	}
	parts := make([]*ir.Value, len(operands))
	for i, place := range l.partsAt(elem, p) {
		parts[i] = l.b.Atomic(place, func(old *ir.Value) *ir.Value {
			updated := l.build(u.fn, numeric.Loaded(l.b, elem.Part(), old), operands[i])
			stored, _ := numeric.Stored(l.b, updated, elem.Part(), overflow) // both are real
			return stored[0]
		})
	}
	return numeric.Loaded(l.b, elem, parts...)
}

// unrollAround unrolls the short loop whose counter picks a register to store in, from inside a further loop. The
// passes would find that nest too large, and leave a selection for each register in it.
func (l *lowerer) unrollAround(offset *ir.Value) {
	counter, _ := ir.SplitConstant(offset)
	for around := l.branches; around != nil; around = around.outer {
		if owner := l.b.Block().Owner; around.counter == counter && !around.long && owner != nil && owner != counter.CountedBy() && owner.IsLoop() {
			l.revise(&around.decision.decided)
		}
	}
}
