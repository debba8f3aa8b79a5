package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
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
	return l.indexed(e.X), mode.In(l.frame.fn)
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
				d = d.Note(source.Span{}, "functions are called with ( )")
			}
			return d
		})
	}
	var declared *syntax.Type
	var overflow syntax.Mode
	if name, ok := e.X.(*syntax.Name); ok {
		declared, overflow = name.Declared, name.Overflow
	}
	s := l.selectFrom(l.extents(base), axes, func() int {
		if declared == nil {
			return 0
		}
		return l.typeOf(declared).Rank
	})
	s.mode, s.overflow = mode, value.Overflow(overflow)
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
	if t = l.current(t); !s.isPlainSlice() || !isLazy(t) {
		t = l.addressable(t, s)
	}
	result := l.gather(t, s)
	if l.isDevice() {
		return l.shortIfItFits(result)
	}
	return result
}

// withElem evaluates vec[T] and Box[T].
func (l *lowerer) withElem(e *syntax.Index, t *value.Type) symbol {
	result, err := t.With(mapped(e.Indices, func(index syntax.Expr) (v value.Value) {
		switch index.(type) {
		case *syntax.Colon, *syntax.Spread:
			return v
		}
		return l.specimen(l.value(index))
	}))
	l.must(err)
	return constant{value.OfType(result)}
}

// addressable returns an array in a state that suits a selection. Picking from registers costs a comparison for
// each, which pays for a host array only if they are few, or if the loops that make the index will be unrolled.
func (l *lowerer) addressable(t tensor, s *selection) tensor {
	v, isSmall := t.(*small)
	if !isSmall {
		return l.inMemory(t)
	}
	if !v.short && v.onHost && len(v.items) > maxFixedExtent && s.varies() {
		l.moveToMemory(v.origin)
	}
	return v
}

// varies reports whether the selected places are still unknown once short loops are unrolled.
func (s *selection) varies() bool {
	return slices.ContainsFunc(s.axes, func(a axis) bool {
		return a.list != nil && s.shape != nil && !a.count.IsConst() || a.list == nil && !unrolls(a.first, 0)
	})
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
		return l.selected(t, s, &position{})
	}
	r := recipe{operands: []tensor{t}, flat: isDense(t) && s.planeRank() > 0, element: func(p *position) number { return l.selected(t, s, p) }}
	if s.isWhole() && isFlat(t) {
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
	if a, ok := t.(*dense); ok {
		return l.loadElement(a.elem, l.placeOf(a, s, p))
	}
	indices, valid := l.locate(s, p)
	if v, ok := t.(*small); ok {
		return l.selectNumber(l.b.Decide(valid), l.pick(v, l.offsetOf(&position{indices: indices}, s.extents)), l.zeroOf(v.elem))
	}
	if len(s.extents) == 1 {
		indices = l.spreadOver(t.header().extents, indices)
	}
	return l.element(t, &position{indices: indices[:len(t.header().extents)]})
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
	if u == nil && l.storesAround(t, s, operand) {
		return operand
	}
	t = l.addressable(t, s)
	if v, ok := t.(*small); ok && !v.short && (name == nil || l.holders(v, nil) != 1 || v.origin.inMemory) {
		t = l.inMemory(v)
	} else if ok && name != nil {
		if output, isCommon := l.frame.slots[name.Binding.Slot].(*common); isCommon && output.memory != nil {
			t = output.memory
		} else if v.short {
			l.wantSpilled(name.Binding, v, s)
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
			l.frame.set(name.Binding.Slot, after)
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
