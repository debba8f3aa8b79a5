package ir

import (
	"math"
	"math/bits"

	"github.com/blazar-lang/blazar/internal/array"
)

// Range is the integers from Min to Max.
type Range struct{ Min, Max int64 }

// Within reports whether r lies in [lo, hi].
func (r Range) Within(lo, hi int64) bool { return r.Min >= lo && r.Max <= hi }

func (r Range) union(s Range) Range { return Range{min(r.Min, s.Min), max(r.Max, s.Max)} }

func (r Range) magnitude() int64 { return max(-r.Min, r.Max) }

func fullRange(t Type) Range {
	if t.Kind == KindI32 {
		return Range{math.MinInt32, math.MaxInt32}
	}
	return Range{math.MinInt64, math.MaxInt64}
}

// ElemRange returns the values that a load of the integer type elem can give.
func ElemRange(elem array.Elem) Range {
	width := 8 * elem.Size()
	switch {
	case width >= 32:
		return fullRange(ValueOf(elem))
	case elem.IsUnsigned():
		return Range{0, 1<<width - 1}
	default:
		return Range{-1 << (width - 1), 1<<(width-1) - 1}
	}
}

// rangeOf bounds a new pure integer value. A result that may wrap gets its type's whole range.
func rangeOf(v *Value) Range {
	full := fullRange(v.Type)
	if r, ok := ExactRange(v); ok && r.Within(full.Min, full.Max) {
		return r
	}
	return full
}

// ExactRange bounds what the scalar integer operation v would give if integers did not wrap.
func ExactRange(v *Value) (Range, bool) {
	switch v.Op {
	case OpConst:
		return Range{v.Int, v.Int}, true
	case OpSelect:
		return v.Args[1].Range.union(v.Args[2].Range), true
	case OpLowBit:
		return Range{0, 32}, true
	case OpConvert:
		if v.Args[0].Type.IsFloat() {
			x := BoundsOf(v.Args[0])
			return Range{int64(min(x.Lo, 0)), int64(max(x.Hi, 0))}, x.Lo > math.MinInt32 && x.Hi < math.MaxInt32
		}
		return v.Args[0].Range, true
	}
	var operands [2]Range
	for i, arg := range v.Args {
		// Small operands keep the arithmetic below from overflowing, where there is any.
		tooLarge := !arg.Range.Within(-1<<61, 1<<61) && v.Op != OpAnd && v.Op != OpMin && v.Op != OpMax
		if i > 1 || !arg.Type.IsInt() || arg.Type.IsVector() || tooLarge {
			return Range{}, false
		}
		operands[i] = arg.Range
	}
	return combineRanges(v.Op, operands[0], operands[1], int64(v.Type.Bits()))
}

func combineRanges(op Op, x, y Range, width int64) (Range, bool) {
	shift := y.Min == y.Max && y.Within(0, width-1)
	switch op {
	case OpAdd:
		return Range{x.Min + y.Min, x.Max + y.Max}, true
	case OpSub:
		return Range{x.Min - y.Max, x.Max - y.Min}, true
	case OpNeg:
		return Range{-x.Max, -x.Min}, true
	case OpMul:
		return product(x, y)
	case OpShl:
		if shift && y.Min < 62 {
			return product(x, Range{1 << y.Min, 1 << y.Min})
		}
	case OpAbs:
		return Range{max(0, x.Min, -x.Max), x.magnitude()}, true
	case OpMin:
		return Range{min(x.Min, y.Min), min(x.Max, y.Max)}, true
	case OpMax:
		return Range{max(x.Min, y.Min), max(x.Max, y.Max)}, true
	case OpDiv:
		return Range{min(x.Min/max(y.Min, 1), 0), max(x.Max/max(y.Min, 1), 0)}, y.Min >= 0
	case OpRem:
		limit := max(y.magnitude()-1, 0)
		return Range{max(min(x.Min, 0), -limit), min(max(x.Max, 0), limit)}, true
	case OpAnd:
		switch {
		case x.Min >= 0 && y.Min >= 0:
			return Range{0, min(x.Max, y.Max)}, true
		case x.Min >= 0:
			return Range{0, x.Max}, true
		}
		return Range{0, y.Max}, y.Min >= 0
	case OpOr, OpXor:
		return Range{0, 1<<bits.Len64(uint64(x.Max|y.Max)) - 1}, x.Min >= 0 && y.Min >= 0
	case OpShr, OpShrU:
		if shift && (op == OpShr || x.Min >= 0) {
			return Range{x.Min >> y.Min, x.Max >> y.Min}, true
		}
		if shift && width == 32 {
			return Range{0, math.MaxUint32 >> y.Min}, true
		}
	case OpMirror, OpWrap:
		return Range{0, max(y.Max-1, 0)}, true
	}
	return Range{}, false
}

func product(x, y Range) (Range, bool) {
	if bits.Len64(uint64(x.magnitude()))+bits.Len64(uint64(y.magnitude())) > 62 {
		return Range{}, false
	}
	a, b, c, d := x.Min*y.Min, x.Min*y.Max, x.Max*y.Min, x.Max*y.Max
	return Range{min(a, b, c, d), max(a, b, c, d)}, true
}
