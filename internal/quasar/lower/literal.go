package lower

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// exactInts is how far a float32 has every int.
const exactInts = 1 << 24

func (l *lowerer) rangeLiteral(e *syntax.Range) symbol {
	steps, _ := l.progression(l.rangeBounds(e))
	h := arrayHeader{elem: l.Scalar, extents: l.normalised([]*ir.Value{steps.count})}
	if h.steps = l.wholeSteps(steps); steps.first.Elem == array.Int32 {
		if last := l.stepAt(steps, l.b.AddInt(steps.count, -1)); l.isDevice() || l.isInexact(steps.first) || l.isInexact(last) {
			h.elem = array.Int32
		}
	}
	l.requireSize(h.elem, h.extents)
	t := l.compute(h, recipe{flat: true, element: func(p *position) number {
		return l.cast(l.stepAt(steps, l.offsetOf(p, h.extents)), h.elem)
	}})
	if l.isDevice() {
		return l.shortIfItFits(t)
	}
	return t
}

// wholeSteps returns a progression in ints, or nil if it may have fractions.
func (l *lowerer) wholeSteps(steps *progression) *progression {
	first, step := l.whole(steps.first), l.whole(steps.step)
	if first == nil || step == nil {
		return nil
	}
	return &progression{l.intOf(first), l.intOf(step), steps.count}
}

// isInexact reports whether a scalar is known not to hold an int, for which reason a vector keeps its ints.
func (l *lowerer) isInexact(n number) bool {
	if l.Scalar != array.Float32 || n.Re.Range.Within(-exactInts, exactInts) {
		return false
	}
	inexact, _ := l.decide(l.b.Lt(l.b.Int(exactInts), l.b.Abs(n.Re)))
	return inexact
}

func (l *lowerer) arrayLiteral(e *syntax.ArrayLit) symbol {
	levels := 0 // of brackets inside these
	for inner := e; len(inner.Elems) > 0; levels++ {
		var nested bool
		if inner, nested = inner.Elems[0].(*syntax.ArrayLit); !nested {
			break
		}
	}
	s := l.arrayOf(l.values(e.Elems), levels, l.isDevice())
	if l.isDevice() {
		return l.shortIfItFits(s)
	}
	return s
}

// arrayOf stacks arrays, or joins numbers and vectors. Any other item makes it a cell vector.
func (l *lowerer) arrayOf(items []symbol, levels int, keepsInts bool) symbol {
	elem, stacks, count := array.Int32, len(items) > 0, l.b.Int(0)
	keepsInts = keepsInts && len(items) > 0
	for _, item := range items {
		switch item := item.(type) {
		case tensor:
			elem, count = numeric.Widest(elem, item.header().elem), l.b.Add(count, l.count(item.header().extents))
		case number:
			elem, count, stacks = numeric.Widest(elem, item.Elem), l.b.AddInt(count, 1), false
			keepsInts = keepsInts || item.Elem == array.Int32 && l.isInexact(item) && !holdsExactly(item)
		default:
			return l.newList(items)
		}
	}
	h := arrayHeader{elem: elem, extents: l.normalised([]*ir.Value{count})}
	if elem == array.Int32 && !keepsInts {
		h.elem = l.Scalar
	}
	if stacks {
		h.extents = l.stackedExtents(items, levels)
	}
	for _, item := range items {
		if t, ok := item.(tensor); ok && !stacks {
			l.require(l.isVec(t.header().extents), func(fill *blanks) error {
				return fmt.Errorf("cannot join %s with numbers", fill.describe(t))
			})
		}
	}
	return l.concatenate(h, items, count)
}

func holdsExactly(n number) bool { return n.Re.IsConst() && int64(float32(n.Re.Int)) == n.Re.Int }

// concatenate returns an array with the elements of the items, one after another.
func (l *lowerer) concatenate(h arrayHeader, items []symbol, count *ir.Value) tensor {
	size := func(item symbol) *ir.Value { return l.count(l.extents(item)) }
	if _, fixed := constantShape(h.extents); fixed && count.IsConst() && (count.Int <= maxSmall || int(count.Int) == len(items)) {
		var numbers []number
		for _, item := range items {
			for _, n := range l.itemsOf(item, int(size(item).Int)) {
				numbers = append(numbers, l.cast(n, h.elem))
			}
		}
		return l.newSmall(h, numbers)
	}
	a, next := l.allocate(h, false), l.b.Int(0)
	store := func(offset *ir.Value, n number) {
		l.storeElement(a.elem, l.placeAt(a, &position{offset: l.b.Add(next, offset)}), n, numeric.Saturating)
	}
	for _, item := range items {
		if t, ok := item.(tensor); ok {
			t = l.current(t)
			l.eachElement(t.header().extents, []tensor{t}, func(p *position) { store(l.offsetOf(p, t.header().extents), l.element(t, p)) })
		} else {
			store(l.b.Int(0), item.(number))
		}
		next = l.b.Add(next, size(item))
	}
	return a
}

func (l *lowerer) stackedExtents(items []symbol, levels int) []*ir.Value {
	extents := l.settled(l.extents(items[0]))
	for _, item := range items[1:] {
		l.require(l.sameExtents(extents, l.extents(item)), func(fill *blanks) error {
			return source.Errorf(l.b.Site.Span, "cannot stack arrays of sizes %s and %s", fill.shape(extents), fill.shape(l.extents(item))).
				Note(source.Span{}, "[u, v] makes u and v the rows of a matrix; horzcat joins them")
		})
	}
	switch {
	case len(items) == 1 && levels == 0:
		return extents
	case levels < 2 && l.is(l.isVec(extents), false):
		extents = extents[1:]
	}
	return l.normalised(slices.Concat(l.ints([]int{len(items)}), extents))
}

func (l *lowerer) sameExtents(x, y []*ir.Value) *ir.Value {
	same, y := l.b.Bool(true), l.padded(y, len(x))
	for d, extent := range l.padded(x, len(y)) {
		same = l.b.And(same, l.b.Eq(extent, y[d]))
	}
	return same
}

// dims reads the extents that a function such as zeros is given: separate numbers, or one vector of them.
// An error starts with the prefix.
func (l *lowerer) dims(prefix string, args []symbol) []*ir.Value {
	if _, isNumber := args[0].(number); len(args) == 1 && !isNumber && l.isData(args[0]) {
		args = l.spread(args[0])
	}
	extents := mapped(args, func(s symbol) *ir.Value {
		problem := func(fill *blanks) error {
			return fmt.Errorf("%san extent must be a real number, but got %s", prefix, fill.describe(s))
		}
		n := l.requireNumber(s, problem)
		l.require(l.b.Bool(!n.Elem.IsComplex()), problem)
		return l.indexOf(n)
	})
	if l.wantConstant(extents...); len(extents) > syntax.MaxRank {
		l.refuse("it makes an array of more than %d dimensions", syntax.MaxRank)
	}
	return extents
}

// indexOf truncates a number to an int. One that was an int before it was put in a vector of scalars stays exact.
func (l *lowerer) indexOf(n number) *ir.Value {
	if n.Re.Op == ir.OpConvert && n.Elem.IsFloat() && n.Re.Args[0].Type == ir.I32 {
		return n.Re.Args[0]
	}
	return l.cast(n, array.Int32).Re
}

// spread returns the elements of an array or a cell array whose length is a constant.
func (l *lowerer) spread(s symbol) []symbol {
	if _, isNumber := s.(number); isNumber || !l.isData(s) {
		l.fail(func(fill *blanks) error { return fmt.Errorf("cannot spread %s", fill.describe(s)) })
	}
	count := l.count(l.extents(s))
	if l.wantConstant(count); !count.IsConst() || count.Int > maxSmall {
		l.refuse("it takes apart a vector whose length is not fixed")
	}
	if t, ok := s.(tensor); ok {
		return mapped(l.itemsOf(t, int(count.Int)), func(n number) symbol { return n })
	}
	items := make([]symbol, count.Int)
	for i := range items {
		items[i] = l.item(s, l.b.Int(i))
	}
	return items
}

// requireSize fails as the allocator would, for an array that may never get to it.
func (l *lowerer) requireSize(elem array.Elem, extents []*ir.Value) {
	b := l.b
	natural, numbers, most := b.Bool(true), b.Float(ir.F64, float64(partsOf(elem))), float64(partsOf(elem))
	for _, extent := range extents {
		natural, numbers = b.And(natural, b.Le(b.Int(0), extent)), b.Mul(numbers, b.Convert(ir.F64, extent))
		most *= float64(extent.Range.Max)
	}
	l.require(natural, func(fill *blanks) error { return array.NegativeSize(mapped(extents, fill.int)) })
	if most > array.MaxNumbers {
		l.require(b.Le(numbers, b.Float(ir.F64, array.MaxNumbers)), func(fill *blanks) error {
			return array.TooLarge(mapped(extents, fill.int))
		})
	}
}

// newArrayOf is value.Construct.
func (l *lowerer) newArrayOf(elem *value.Type, extents []*ir.Value) symbol {
	if elem.Kind != value.NumberType {
		return l.emptyList(elem, extents)
	}
	h := arrayHeader{elem: elem.Number, extents: l.normalised(extents)}
	if shape, fixed := constantShape(h.extents); fixed && l.fitsRegisters(shape) {
		return l.newSmall(h, l.itemsOf(l.zeroOf(h.elem), product(shape)))
	}
	l.requireSize(h.elem, h.extents)
	return l.allocate(h, true)
}
