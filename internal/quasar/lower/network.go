package lower

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
)

// This file sorts a few numbers in registers, so that a loop which takes the median of each window runs on vectors.
// The comparisons that a wanted element does not depend on are dead code.

// sortedFew implements sort(x) for a short row or column, and returns nil for any other arguments.
func (l *lowerer) sortedFew(args []symbol) tensor {
	t, ok := args[0].(tensor)
	if !ok || len(args) > 1 || len(t.header().extents) > 2 || len(withoutOnes(t.header().extents)) > 1 {
		return nil
	}
	if items := l.inAscendingOrder(t); items != nil {
		shape := []int{1, len(items)}
		if !t.header().extents[0].IsInt(1) {
			shape = []int{len(items), 1}
		}
		return l.newSmall(arrayHeader{elem: t.header().elem, extents: l.ints(shape)}, items)
	}
	return nil
}

// percentilesOfFew implements __percentiles for a constant percentage of one short line, and returns nil otherwise.
func (l *lowerer) percentilesOfFew(args []symbol) tensor {
	t, isArray := args[0].(tensor)
	p, isNumber := args[1].(number)
	if !isArray || !isNumber {
		return nil
	}
	b := l.b
	percentage, isKnown := p.Constant()
	isOneLine := b.And(b.Eq(l.indexOf(args[2].(number)), l.count(t.header().extents)), l.isOne(l.indexOf(args[3].(number))))
	if !isKnown || p.Im != nil || !(percentage.Float64() >= 0 && percentage.Float64() <= 100) || !l.assume(isOneLine) {
		return nil
	}
	items := l.inAscendingOrder(t)
	if items == nil {
		return nil
	}
	place := percentage.Float64() / 100 * float64(len(items)-1)
	result := l.cast(items[int(place)], l.Scalar).Re
	if part := place - math.Floor(place); part > 0 {
		low, high := l.cast(items[int(place)], array.Float64).Re, l.cast(items[int(place)+1], array.Float64).Re
		between := b.Add(b.Mul(low, b.Float(ir.F64, 1-part)), b.Mul(high, b.Float(ir.F64, part)))
		result = b.Select(b.Eq(low, high), result, b.Convert(result.Type, between))
	}
	greatest := l.cast(items[len(items)-1], l.Scalar).Re // NaN if any is
	return l.vector(l.Scalar, []number{numeric.Real(b.Select(b.Ne(greatest, greatest), greatest, result))})
}

// inAscendingOrder returns the elements of an array with NaN last, or nil unless they are few and real.
func (l *lowerer) inAscendingOrder(t tensor) []number {
	h := t.header()
	elem := numeric.ValueElem(h.elem)
	if elem != array.Int32 && !elem.IsFloat() {
		return nil
	}
	shape, fixed := l.fixedShape(h.extents, maxSmall)
	if !fixed {
		return nil
	}
	t, keys := l.current(t), make([]*ir.Value, product(shape))
	l.spellOut(l.ints(shape), func(k int, indices []*ir.Value) { keys[k] = l.keyOf(l.element(t, &position{indices: indices}).Re) })
	eachComparison(len(keys), func(i, j int) { keys[i], keys[j] = l.b.Min(keys[i], keys[j]), l.b.Max(keys[i], keys[j]) })
	return mapped(keys, func(key *ir.Value) number {
		if elem.IsFloat() {
			key = l.b.Bitcast(ir.ValueOf(elem), l.flipNegative(key))
		}
		return numeric.Real(key)
	})
}

// keyOf returns an integer that is ordered as a number is, with NaN above all.
func (l *lowerer) keyOf(x *ir.Value) *ir.Value {
	if !x.Type.IsFloat() {
		return x
	}
	bits := ir.I32
	if x.Type == ir.F64 {
		bits = ir.I64
	}
	return l.flipNegative(l.b.Bitcast(bits, l.b.Select(l.b.Ne(x, x), l.b.Abs(x), x)))
}

// flipNegative inverts all but the sign of a negative integer.
func (l *lowerer) flipNegative(n *ir.Value) *ir.Value {
	b := l.b
	return b.Xor(n, b.ShrU(b.Shr(n, b.IntOf(n.Type, int64(n.Type.Bits()-1))), b.IntOf(n.Type, 1)))
}

// eachComparison visits the pairs of Batcher's odd-even merge sort of n elements.
func eachComparison(n int, compare func(i, j int)) {
	for sorted := 1; sorted < n; sorted *= 2 {
		for gap := sorted; gap > 0; gap /= 2 {
			for start := gap % sorted; start+gap < n; start += 2 * gap {
				for i := start; i < min(start+gap, n-gap); i++ {
					if i/(2*sorted) == (i+gap)/(2*sorted) {
						compare(i, i+gap)
					}
				}
			}
		}
	}
}
