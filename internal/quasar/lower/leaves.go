package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
)

// leavesOf takes apart a symbol that fits a form. A leaf that does not matter is nil.
func (l *lowerer) leavesOf(s symbol, f *Form) []*ir.Value {
	if in, ok := s.(*Input); ok && in == f.Input {
		l.fetched(in)
		l.passedOn[in] = true
	} else {
		s = l.read(s)
	}
	if !f.Optional {
		return l.leavesOfValue(s, f)
	}
	switch s := s.(type) {
	case nil:
		leaves := make([]*ir.Value, len(f.Leaves()))
		leaves[0] = l.b.Bool(false)
		return leaves
	case partial:
		return append([]*ir.Value{s.bound}, l.leavesOfValue(s.value, f)...)
	default:
		return append([]*ir.Value{l.b.Bool(true)}, l.leavesOfValue(s, f)...)
	}
}

func (l *lowerer) leavesOfValue(s symbol, f *Form) []*ir.Value {
	if c, ok := s.(*common); ok {
		s = l.readCommon(c)
	}
	var leaves []*ir.Value
	switch f.Kind {
	case NumberForm:
		return l.cast(s.(number), f.Elem).Parts()
	case SmallForm:
		for _, item := range l.itemsOf(s, product(f.Shape)) {
			leaves = append(leaves, l.cast(item, f.Elem).Parts()...)
		}
		if v, ok := s.(*small); f.lender != nil && ok && v.lender != nil {
			leaves = append(leaves, v.holds)
		} else if f.lender != nil {
			leaves = append(leaves, l.b.Bool(false))
		}
	case ArrayForm:
		a := l.inMemory(s.(tensor))
		return append([]*ir.Value{a.buffer}, l.padded(a.extents, len(f.Shape))...)
	case OpaqueForm:
		return []*ir.Value{l.handleOf(s)}
	case OneOfForm:
		return l.leavesOfChoice(s, f)
	case ObjectBoxForm:
		box := l.boxOf(s, f.Layout)
		return []*ir.Value{box.buffer, box.present}
	case CellBoxForm:
		return append([]*ir.Value{s.(*boxedCell).buffer}, l.padded(s.(*boxedCell).extents, len(f.Shape))...)
	}
	for i, part := range partsOfSymbol(s, f) {
		leaves = append(leaves, l.leavesOf(part, f.Parts[i])...)
	}
	return leaves
}

func partsOfSymbol(s symbol, f *Form) []symbol {
	switch f.Kind {
	case TupleForm:
		return s.(*tuple).results
	case ListForm:
		s.(*list).block = nil // a copy would not see a store
		return s.(*list).items
	case RecordForm:
		return s.(*record).fields
	case ClosureForm:
		return s.(*closure).captured
	case OverloadsForm:
		return s.(*overloads).funcs
	}
	return nil
}

// allLeavesOf is leavesOf with zeros for the leaves that do not matter.
func (l *lowerer) allLeavesOf(s symbol, f *Form) []*ir.Value {
	leaves := l.leavesOf(s, f)
	for i, t := range f.Leaves() {
		if leaves[i] == nil {
			leaves[i] = l.b.Zero(t)
		}
	}
	return leaves
}

// rebuild makes a symbol from the first leaves of a list, and removes them. Origin decides for a small array.
func (l *lowerer) rebuild(f *Form, leaves *[]*ir.Value, origin *decision) symbol {
	if !f.Optional {
		return l.rebuildValue(f, leaves, origin)
	}
	bound := take(leaves, 1)[0]
	s := l.rebuildValue(f, leaves, origin)
	if bound.IsTrue() {
		return s
	}
	return partial{bound, s}
}

func take(leaves *[]*ir.Value, count int) []*ir.Value {
	taken := (*leaves)[:count:count]
	*leaves = (*leaves)[count:]
	return taken
}

func (l *lowerer) rebuildValue(f *Form, leaves *[]*ir.Value, origin *decision) symbol {
	nextNumber := func() number { return numeric.TermOf(numeric.ValueElem(f.Elem), take(leaves, partsOf(f.Elem))...) }
	var which *ir.Value
	if f.Kind == OneOfForm {
		which = take(leaves, 1)[0]
	}
	parts := keep(mapped(f.Parts, func(part *Form) symbol { return l.rebuild(part, leaves, origin) }))
	switch f.Kind {
	case NumberForm:
		return nextNumber()
	case SmallForm:
		v := &small{arrayHeader: arrayHeader{elem: f.Elem, extents: l.ints(f.Shape)}, short: f.Short, onHost: !l.isDevice(), origin: origin}
		for range product(f.Shape) {
			v.items = append(v.items, nextNumber())
		}
		if f.lender != nil {
			v.loan = loan{f.lender, take(leaves, 1)[0]}
		}
		return v
	case ArrayForm:
		buffer := take(leaves, 1)[0]
		a := &dense{arrayHeader{elem: f.Elem, extents: l.extentsOf(f, leaves)}, buffer}
		if _, fixed := constantShape(a.extents); f.Short && fixed {
			return l.shortOf(a)
		}
		return a
	case ConstantForm:
		return constant{f.Constant}
	case InputForm:
		return f.Input
	case OpaqueForm:
		return opaque{take(leaves, 1)[0]}
	case TupleForm:
		return &tuple{parts}
	case ListForm:
		return &list{items: parts}
	case RecordForm:
		return &record{f.Class, parts}
	case ClosureForm:
		return &closure{f.fn, parts, f.outer}
	case OverloadsForm:
		return &overloads{parts}
	case OneOfForm:
		return &oneOf{which, parts}
	case ObjectBoxForm:
		box := take(leaves, 2)
		return boxedObject{f.Layout, box[0], box[1]}
	case CellBoxForm:
		buffer := take(leaves, 1)[0]
		return &boxedCell{f.Layout, buffer, l.extentsOf(f, leaves)}
	}
	return nil
}

// extentsOf takes the extents of an array from its leaves, with what the form knows of them.
func (l *lowerer) extentsOf(f *Form, leaves *[]*ir.Value) []*ir.Value {
	extents := slices.Clone(take(leaves, len(f.Shape)))
	for d, extent := range extents {
		switch unknown := extent.Op == ir.OpGet || extent.Op == ir.OpResult || extent.Op == ir.OpParam && extent.Range.Max > array.MaxNumbers; {
		case f.Shape[d] >= 0:
			extents[d] = l.b.Int(f.Shape[d])
		case unknown && f.Shape[d] == Several && !f.Optional:
			extent.Range = ir.Range{Min: 2, Max: array.MaxNumbers}
		case unknown && extent.Op == ir.OpGet:
			extent.Range = ir.Range{Min: 0, Max: array.MaxNumbers}
		}
	}
	return extents
}
