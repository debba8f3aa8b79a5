package lower

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// givesTruth lists the functions that give scalar elements on arrays other than of integers.
var givesTruth = []*numeric.Func{
	numeric.Equal, numeric.NotEqual, numeric.Less, numeric.LessEqual, numeric.Greater, numeric.GreaterEqual,
	numeric.And, numeric.Or, numeric.Not,
}

// lastIsStructural names the functions that compile better if their last operand is a constant or a size.
var lastIsStructural = []string{"pow", "mirror_ext", "periodize"}

// apply maps an operator or a function over numbers and arrays.
func (l *lowerer) apply(fn *numeric.Func, operands ...symbol) symbol {
	return l.mapElements(fn, operands, slices.Contains(givesTruth, fn))
}

func (l *lowerer) mapElements(fn *numeric.Func, operands []symbol, truthAsScalar bool) symbol {
	var arrays []tensor
	numbers, elems := make([]number, len(operands)), make([]array.Elem, len(operands))
	for i, operand := range operands {
		switch s := operand.(type) {
		case number:
			numbers[i], elems[i] = s, s.Elem
		case tensor:
			arrays, elems[i] = append(arrays, s), s.header().elem
		default:
			if l.isCell(s) {
				l.refuse("it does arithmetic on a cell array")
			}
			l.fail(func(fill *blanks) error {
				return fmt.Errorf("`%s` takes numbers or arrays, but got %s", fn.Name, fill.describe(s))
			})
		}
	}
	if last := numbers[len(numbers)-1]; last.Re != nil && slices.Contains(lastIsStructural, fn.Name) {
		l.wantConstant(last.Re)
	}
	if arrays == nil {
		if wrapped := l.periodicIndex(fn, numbers); wrapped != nil {
			return l.intOf(wrapped)
		}
		result := l.build(fn, numbers...)
		l.followFormerInts(fn, numbers, result)
		return result
	}
	extents, fitted := l.broadcast(fn.Name, arrays)
	elem, err := fn.Result(l.Scalar, elems...)
	l.must(err)
	if truthAsScalar && slices.ContainsFunc(arrays, func(t tensor) bool { return !t.header().elem.IsInteger() }) {
		elem = l.Scalar
	}
	r := recipe{flat: true, work: workOf(fn, elems, numbers), element: func(p *position) number {
		args, next := slices.Clone(numbers), 0
		for i := range args {
			if args[i].Re == nil {
				args[i], next = fitted[next].element(p), next+1
			}
		}
		return l.cast(l.build(fn, args...), elem)
	}}
	for _, operand := range fitted {
		r.operands, r.flat = append(r.operands, operand.operands...), r.flat && operand.flat
	}
	result := l.compute(arrayHeader{elem: elem, extents: extents}, r)
	if slices.ContainsFunc(operands, isShort) {
		return l.shortIfItFits(result)
	}
	return result
}

func (l *lowerer) build(fn *numeric.Func, args ...number) number {
	if root := squared(fn, args); root != nil && root.Op == ir.OpMath && ir.MathFunc(root.Int) == ir.Hypot {
		x, y := root.Args[0], root.Args[1] // abs(z)^2 needs no root
		return numeric.Real(l.b.Add(l.b.Mul(x, x), l.b.Mul(y, y)))
	}
	n, err := fn.Build(l.b, l.Scalar, args...)
	l.must(err)
	return n
}

// squared returns the real number that an operation multiplies by itself, or nil.
func squared(fn *numeric.Func, args []number) *ir.Value {
	if fn != numeric.Pow && fn != numeric.IntPow || args[0].Im != nil || !args[1].Re.IsInt(2) {
		return nil
	}
	return args[0].Re
}

// cast converts a number as a store does by default.
func (l *lowerer) cast(n number, elem array.Elem) number {
	return l.castWith(n, elem, numeric.Saturating)
}

func (l *lowerer) castWith(n number, elem array.Elem, overflow numeric.Overflow) number {
	n, err := numeric.BuildConvert(l.b, n, elem, overflow)
	l.must(err)
	return n
}

// shortIfItFits makes a value of a new vector of device code.
func (l *lowerer) shortIfItFits(s symbol) symbol {
	if t, ok := s.(tensor); ok {
		if shape, fixed := constantShape(t.header().extents); fixed && value.Rank(shape) == 1 && shape[1] <= value.MaxShort {
			return l.shortOf(t)
		}
	}
	return s
}

// broadcast returns the extents that arrays have in common, and how to read each at a position within those.
func (l *lowerer) broadcast(name string, arrays []tensor) ([]*ir.Value, []recipe) {
	extents := arrays[0].header().extents
	// stretched says for each array and dimension whether its one element may have to serve for all.
	stretched := make([][value.MaxShort]bool, len(arrays))
	for k, t := range arrays[1:] {
		own, other := t.header().extents, extents
		rank := max(len(own), len(other))
		extents = slices.Clone(l.padded(other, rank))
		for d, extent := range l.padded(own, rank) {
			var earlier bool
			extents[d], earlier, stretched[k+1][d] = l.commonExtent(extents[d], extent, func(fill *blanks) error {
				return fmt.Errorf("cannot apply `%s` to arrays of sizes %s and %s", name, fill.shape(other), fill.shape(own))
			})
			for i := range k + 1 {
				stretched[i][d] = stretched[i][d] || earlier
			}
		}
	}
	fitted := make([]recipe, len(arrays))
	for k, t := range arrays {
		fitted[k] = l.stretch(t, extents, stretched[k][:len(extents)])
	}
	return l.normalised(extents), fitted
}

// commonExtent returns the extent that two broadcast to, and whether each may be less than that.
func (l *lowerer) commonExtent(x, y *ir.Value, mismatch func(*blanks) error) (common *ir.Value, xLess, yLess bool) {
	b := l.b
	if equal, known := l.decide(b.Eq(x, y)); !known || !equal {
		xOne, xKnown := l.decide(l.isOne(x))
		yOne, yKnown := l.decide(l.isOne(y))
		switch {
		case yOne:
			return x, false, true
		case xOne:
			return y, true, false
		}
		l.require(b.Or(b.Eq(x, y), b.Or(b.And(b.Bool(!xKnown), l.isOne(x)), b.And(b.Bool(!yKnown), l.isOne(y)))), mismatch)
		switch {
		case xKnown && !yKnown:
			return x, false, true
		case yKnown && !xKnown:
			return y, true, false
		case !xKnown:
			return b.Select(l.isOne(x), y, x), true, true
		}
	}
	if y.IsConst() {
		return y, false, false
	}
	return x, false, false
}

func (l *lowerer) stretch(t tensor, extents []*ir.Value, stretched []bool) recipe {
	t = l.current(t)
	own := t.header().extents
	if !slices.Contains(stretched, true) && len(own) == len(l.normalised(extents)) {
		return recipe{operands: []tensor{t}, flat: isFlat(t), element: func(p *position) number { return l.element(t, p) }}
	}
	for d, extent := range extents {
		if stretched[d] {
			t = l.readOften(t, extent)
		}
	}
	return recipe{operands: []tensor{t}, element: func(p *position) number {
		indices := make([]*ir.Value, len(own))
		for d, extent := range own {
			if indices[d] = l.b.Int(0); d < len(p.indices) && !extent.IsInt(1) {
				indices[d] = p.indices[d]
			}
			if stretched[d] {
				indices[d] = l.b.Min(indices[d], l.b.Max(l.b.AddInt(extent, -1), l.b.Int(0)))
			}
		}
		return l.element(t, &position{indices: indices})
	}}
}

// converted returns a copy of an array with elements of a type.
func (l *lowerer) converted(t tensor, elem array.Elem, overflow numeric.Overflow) tensor {
	t = l.current(t)
	h := t.header()
	if h.elem.IsComplex() && !elem.IsComplex() {
		l.cast(numeric.Const(l.b, numeric.Complex(l.Scalar, 0)), elem) // fails
	}
	result := l.compute(arrayHeader{elem: elem, extents: h.extents}, recipe{
		operands: []tensor{t}, flat: isFlat(t),
		element: func(p *position) number { return l.castWith(l.element(t, p), elem, overflow) },
	})
	switch {
	case isShort(t):
		return l.shortOf(result)
	case overflow == numeric.Checked:
		return l.inMemory(result) // so that it fails here
	}
	return result
}
