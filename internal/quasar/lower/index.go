package lower

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// access evaluates the X of X[indices], and returns it with its access mode.
func (l *lowerer) access(e *syntax.Index) (symbol, syntax.Mode) {
	mode := syntax.DefaultMode
	switch x := e.X.(type) {
	case *syntax.Name:
		mode = x.Mode
	case *syntax.Field:
		owner := l.value(x.X)
		defer l.at(x)()
		if declared := l.fieldType(owner, x.Name); declared != nil {
			mode = declared.Mode
		}
		return l.field(x, owner), mode.In(l.frame.fn)
	}
	return l.value(e.X), mode.In(l.frame.fn)
}

// selection evaluates the indices of X[indices], and checks them if the mode says so.
func (l *lowerer) selection(e *syntax.Index, base symbol, mode syntax.Mode) *selection {
	axes := l.axes(e.Indices)
	if _, isNumber := base.(number); isNumber || !l.isData(base) {
		if l.formOf(base).isString() {
			l.refuse("it indexes a string")
		}
		l.fail(func(fill *blanks) error {
			d := source.Errorf(e.At, "cannot index %s", fill.describe(base))
			if fill.value(base).Kind() == value.FunctionKind {
				d.Note(source.Span{}, "functions are called with ( )")
			}
			return d
		})
	}
	var declared *syntax.Type
	if name, ok := e.X.(*syntax.Name); ok {
		declared = name.Declared
	}
	s := l.selectFrom(l.extents(base), axes, func() int {
		if declared == nil {
			return 0
		}
		return l.typeOf(declared).Rank
	})
	if s.mode = mode; declared != nil && len(declared.Args) == 1 {
		s.overflow = value.Overflow(declared.Args[0].Mode)
	}
	return s
}

func (l *lowerer) index(e *syntax.Index) symbol {
	base, mode := l.access(e)
	if c, ok := base.(constant); ok && c.Kind() == value.TypeKind {
		return l.withElem(e, c.Type())
	}
	s := l.selection(e, base, mode)
	l.check(s)
	t, isArray := base.(tensor)
	if !isArray {
		return l.item(base, l.cellOffset(s))
	}
	result := l.gather(l.addressable(t, s), s)
	if l.isDevice() {
		return l.shortIfItFits(result)
	}
	return result
}

// withElem evaluates vec[T].
func (l *lowerer) withElem(e *syntax.Index, t *value.Type) symbol {
	if t.Kind == value.ClassType {
		return constant{value.OfType(t)}
	}
	result := *t
	if result.Elem = nil; len(e.Indices) == 1 {
		if _, isColon := e.Indices[0].(*syntax.Colon); !isColon {
			result.Elem = l.specimen(l.value(e.Indices[0])).Type()
		}
	}
	if t.Kind != value.ArrayType || result.Elem == nil {
		l.failf("only an array type can be indexed, and only with a type, as in vec[int]")
	}
	return constant{value.OfType(&result)}
}

// addressable returns an array in a state that suits a selection. Picking from registers costs a comparison for
// each, which pays for a host array only if they are few, or if the loops that make the index will be unrolled.
func (l *lowerer) addressable(t tensor, s *selection) tensor {
	v, isSmall := t.(*small)
	if !isSmall {
		return l.inMemory(t)
	}
	varies := func(a axis) bool {
		return a.list != nil && s.shape != nil && !a.count.IsConst() || a.list == nil && !unrolls(a.first, 0)
	}
	if !v.short && v.onHost && len(v.items) > maxFixedExtent && slices.ContainsFunc(s.axes, varies) {
		l.moveToMemory(v.origin)
	}
	return v
}

// unrolls reports whether an index depends only on the counters of loops with constant bounds.
func unrolls(index *ir.Value, depth int) bool {
	const maxDepth = 6
	if loop := index.CountedBy(); loop != nil {
		return loop.Args[0].IsConst() && loop.Args[1].IsConst() && loop.Args[1].Int-loop.Args[0].Int <= maxHostSmall
	}
	return index.Op.IsPure() && depth < maxDepth && !slices.ContainsFunc(index.Args, func(arg *ir.Value) bool { return !unrolls(arg, depth+1) })
}

// gather reads the selected element, or a copy of the selected elements.
func (l *lowerer) gather(t tensor, s *selection) symbol {
	if s.shape == nil {
		return l.selected(t, s, nil)
	}
	r := recipe{operands: []tensor{t}, element: func(p *position) number { return l.selected(t, s, p) }}
	if s.isWhole() {
		r.flat, r.element = true, func(p *position) number {
			if p.offset == nil && !slices.Equal(s.shape, t.header().extents) {
				p = &position{offset: l.offsetOf(p, s.shape)}
			}
			return l.element(t, p)
		}
	}
	for _, a := range s.axes {
		if a.list != nil {
			r.operands = append(r.operands, a.list)
		}
	}
	return l.compute(arrayHeader{elem: t.header().elem, extents: s.shape}, r)
}

func (l *lowerer) selected(t tensor, s *selection, p *position) number {
	indices, valid := l.locate(s, p)
	if v, ok := t.(*small); ok {
		return l.selectNumber(l.b.Decide(valid), l.pick(v, l.offsetOf(&position{indices: indices}, s.extents)), l.zeroOf(v.elem))
	}
	return l.loadElement(t.header().elem, l.place(t.(*dense), s.extents, indices, valid))
}

// modify stores an operand in X[indices], or with an updater combines it with what is there.
func (l *lowerer) modify(e *syntax.Index, u *updater, operand symbol) symbol {
	base, mode := l.access(e)
	if u == nil && mode != syntax.Checked {
		mode = syntax.Safe
	}
	s := l.selection(e, base, mode)
	t, isArray := base.(tensor)
	if !isArray {
		l.check(s)
		return l.modifyItem(base, l.cellOffset(s), u, operand)
	}
	name, _ := e.X.(*syntax.Name)
	if name != nil && name.Binding.Scope != syntax.Local {
		name = nil
	}
	t = l.addressable(t, s)
	if v, ok := t.(*small); ok && !v.short && (name == nil || l.holders(v, nil) != 1 || v.origin.inMemory) {
		t = l.inMemory(v)
	} else if ok && name != nil {
		if output, isCommon := l.frame.slots[name.Binding.Slot].(*common); isCommon && output.memory != nil {
			t = output.memory
		}
	}
	if u != nil {
		l.check(s)
		if a, ok := t.(*dense); ok && l.parallel != nil && !l.parallel.inOrder {
			return l.updateAtomically(a, s, u, operand)
		}
		old := l.gather(t, s)
		if z, isLazy := old.(*lazy); isLazy && s.mayRepeat() {
			old = l.inMemory(z)
		}
		operand = l.combine(u, old, l.shapedLike(s, operand))
	}
	if after := l.scatter(t, s, operand); after != t && name != nil {
		if output, isCommon := l.frame.slots[name.Binding.Slot].(*common); isCommon {
			l.writeCommon(output, after)
		} else {
			l.frame.slots[name.Binding.Slot] = after
		}
	}
	return operand
}

// shapedLike gives an array the shape of a selection if they differ only in extents of 1.
func (l *lowerer) shapedLike(s *selection, operand symbol) symbol {
	t, ok := operand.(tensor)
	if !ok || s.shape == nil || slices.Equal(t.header().extents, s.shape) {
		return operand
	}
	own, wanted := withoutOnes(t.header().extents), withoutOnes(s.shape)
	if len(own) != len(wanted) || l.b.Decide(l.sameExtents(t.header().extents, s.shape)).IsTrue() {
		return operand
	}
	for d, extent := range l.padded(t.header().extents, len(s.shape)) {
		if d >= len(s.shape) || extent.IsInt(1) != s.shape[d].IsInt(1) {
			if l.is(l.sameExtents(own, wanted), true) {
				return l.reshaped(t, s.shape)
			}
			break
		}
	}
	return operand
}

func withoutOnes(extents []*ir.Value) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(extents), func(extent *ir.Value) bool { return extent.IsInt(1) })
}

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

// spreadOver gives the indices, in turn, to the extents that are not 1.
func (l *lowerer) spreadOver(extents, indices []*ir.Value) []*ir.Value {
	return mapped(extents, func(extent *ir.Value) *ir.Value {
		if extent.IsInt(1) {
			return l.b.Int(0)
		}
		return take(&indices, 1)[0]
	})
}

// reshaping returns how to read an array in row-major order within other extents, which hold as many elements.
func (l *lowerer) reshaping(t tensor, extents []*ir.Value) recipe {
	t = l.current(t)
	own, wanted := withoutOnes(t.header().extents), withoutOnes(extents)
	alike, known := len(own) == len(wanted), true
	if alike && len(own) > 1 {
		alike, known = l.decide(l.sameExtents(own, wanted))
	}
	if alike = alike && known; !alike && !isFlat(t) {
		t = l.inMemory(t)
	}
	return recipe{operands: []tensor{t}, flat: isFlat(t), element: func(p *position) number {
		if p.offset != nil || slices.Equal(t.header().extents, extents) {
			return l.element(t, p)
		}
		if !alike {
			return l.element(t, &position{offset: l.offsetOf(p, extents)})
		}
		var indices []*ir.Value
		for d, extent := range extents {
			if !extent.IsInt(1) {
				indices = append(indices, p.indices[d])
			}
		}
		return l.element(t, &position{indices: l.spreadOver(t.header().extents, indices)})
	}}
}

func (l *lowerer) reshaped(t tensor, extents []*ir.Value) tensor {
	return l.compute(arrayHeader{elem: t.header().elem, extents: extents}, l.reshaping(t, extents))
}

// scatter stores an operand in the selected elements, and returns the array as it is afterwards.
func (l *lowerer) scatter(target tensor, s *selection, operand symbol) tensor {
	if s.shape == nil {
		l.check(s)
	}
	viaCopy := l.nextDecision()
	if t, ok := operand.(tensor); ok && viaCopy.inMemory {
		operand = l.materialise(l.current(t))
	}
	from := l.source(target, s, operand)
	l.check(s)
	positions, unrolled := l.positionsOf(s)
	numbers := mapped(positions, from.element) // all are read before any is written
	if v, ok := target.(*small); ok {
		if !unrolled {
			l.refuse("it stores a slice whose length is not fixed in a short vector")
		}
		return l.scatterInRegisters(v, s, positions, numbers)
	}
	a := target.(*dense)
	for i, p := range positions {
		l.storeElement(a.elem, l.placeOf(a, s, p), numbers[i], s.overflow)
	}
	if !unrolled {
		l.eachSelected(s, from.flat, func(p *position, outer *ir.Block) {
			n, place := from.element(p), l.placeOf(a, s, p)
			if l.readsElsewhere(place, outer, s.mayRepeat()) {
				l.revise(&viaCopy.inMemory)
			}
			l.storeElement(a.elem, place, n, s.overflow)
		})
	}
	l.noteStore(a.buffer)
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

// eachSelected emits loops over a selection. Body also gets the block around them.
func (l *lowerer) eachSelected(s *selection, flat bool, body func(p *position, outer *ir.Block)) {
	outer, schedule := l.b.Block(), ir.Parallel
	if s.mayRepeat() || l.region.InTry && s.overflow == numeric.Checked {
		schedule = ir.Serial
	}
	if flat && s.isWhole() {
		l.nest([]*ir.Value{l.count(s.size)}, ir.Parallel, func(i []*ir.Value) { body(&position{offset: i[0]}, outer) })
		return
	}
	l.nest(s.shape, schedule, func(indices []*ir.Value) { body(&position{indices: indices}, outer) })
}

func (l *lowerer) placeOf(a *dense, s *selection, p *position) ir.Place {
	if p.offset != nil {
		return l.placeAt(a, p)
	}
	indices, valid := l.locate(s, p)
	return l.place(a, s.extents, indices, valid)
}

// readsElsewhere reports whether the current round of some loops has loaded an element that another may store.
// Repeats says that two rounds may store the same one.
func (l *lowerer) readsElsewhere(stored ir.Place, outer *ir.Block, repeats bool) bool {
	return slices.ContainsFunc(l.b.Block().Values, func(v *ir.Value) bool {
		if v.Op != ir.OpLoad || !l.mayAlias(v.Buffer(), stored.View.Args[0]) {
			return false
		}
		if repeats || !slices.Equal(v.View().Extents(), stored.View.Extents()) {
			return true
		}
		elsewhere := false
		for d, index := range stored.Indices {
			loaded, fixed := v.Indices()[d], index.Block.Encloses(outer)
			if gap := l.b.Sub(loaded, index); fixed && gap.IsConst() && gap.Int != 0 {
				return false
			}
			elsewhere = elsewhere || !fixed && loaded != index
		}
		return elsewhere
	})
}

func (l *lowerer) scatterInRegisters(v *small, s *selection, positions []*position, numbers []number) tensor {
	items := slices.Clone(v.items)
	for k, p := range positions {
		indices, valid := l.locate(s, p)
		offset, n := l.offsetOf(&position{indices: indices}, s.extents), l.castWith(numbers[k], v.elem, s.overflow)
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
	if z, ok := operand.(*lazy); ok && slices.ContainsFunc(z.reads, func(read *ir.Value) bool { return l.mayAlias(read, a.buffer) }) {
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
		l.eachSelected(s, from.flat, func(p *position, _ *ir.Block) { update(p, from.element(p)) })
	}
	if l.noteStore(a.buffer); s.shape == nil {
		return results[0]
	} else if unrolled {
		return l.newSmall(arrayHeader{elem: a.elem, extents: s.shape}, results, false)
	}
	return l.gather(a, s)
}
