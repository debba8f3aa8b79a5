package ir

import (
	"math"
	"math/bits"
	"strconv"
)

// Bits is a scalar of any type: an integer sign-extended, a float's IEEE bits zero-extended, or 0 and 1 for truth.
type Bits uint64

// IntBits returns n wrapped to the integer type t.
func IntBits(t Type, n int64) Bits {
	if t.Kind == KindI32 {
		return Bits(int32(n))
	}
	return Bits(n)
}

// FloatBits returns x rounded to the float type t.
func FloatBits(t Type, x float64) Bits {
	if t.Kind == KindF32 {
		return Bits(math.Float32bits(float32(x)))
	}
	return Bits(math.Float64bits(x))
}

// BoolBits returns 1 for true and 0 for false.
func BoolBits(truth bool) Bits {
	if truth {
		return 1
	}
	return 0
}

// Float returns the value of bits of the float type t.
func (x Bits) Float(t Type) float64 {
	if t.Kind == KindF32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(uint64(x))
}

// Canonical returns x as a value of type t, ignoring whatever lies above t's width.
func (x Bits) Canonical(t Type) Bits {
	switch t.Kind {
	case KindI32:
		return Bits(int32(x))
	case KindF32:
		return Bits(uint32(x))
	case KindBool:
		return x & 1
	default:
		return x
	}
}

// Format writes x, of type t, with the fewest digits that identify it.
func (x Bits) Format(t Type) string {
	if t.IsFloat() {
		return strconv.FormatFloat(x.Float(t), 'g', -1, t.Bits())
	}
	return strconv.FormatInt(int64(x), 10)
}

// Eval defines the pure operations from OpAdd to OpWrap on one lane. The operand type is that of x.
// The sign and payload of a NaN that an operation produces are unspecified.
func Eval(op Op, result, operand Type, x, y, z Bits) Bits {
	switch {
	case op == OpSelect:
		if x != 0 {
			return y
		}
		return z
	case op == OpBitcast:
		return x.Canonical(result)
	case op == OpConvert:
		return convert(result, operand, x)
	case operand.IsFloat():
		return evalFloat(op, operand, x.Float(operand), y.Float(operand), z.Float(operand))
	case op == OpNot && operand.IsTruth():
		return x ^ 1
	default:
		return IntBits(result, evalInt(op, operand.Bits(), int64(x), int64(y)))
	}
}

func evalInt(op Op, width int, x, y int64) int64 {
	switch op {
	case OpAdd:
		return x + y
	case OpSub:
		return x - y
	case OpMul:
		return x * y
	case OpDiv, OpRem:
		if y == 0 {
			return 0
		}
		if op == OpDiv {
			return x / y
		}
		return x % y
	case OpMulHigh:
		return x * y >> 32
	case OpNeg:
		return -x
	case OpAbs:
		return max(x, -x)
	case OpMin:
		return min(x, y)
	case OpMax:
		return max(x, y)
	case OpAnd:
		return x & y
	case OpOr:
		return x | y
	case OpXor:
		return x ^ y
	case OpNot:
		return ^x
	case OpShl:
		return x << (int(y) & (width - 1))
	case OpShr:
		return x >> (int(y) & (width - 1))
	case OpShrU:
		return int64(uint64(x) << (64 - width) >> (64 - width) >> (int(y) & (width - 1)))
	case OpEq:
		return int64(BoolBits(x == y))
	case OpNe:
		return int64(BoolBits(x != y))
	case OpLt:
		return int64(BoolBits(x < y))
	case OpLe:
		return int64(BoolBits(x <= y))
	case OpWithin:
		return int64(BoolBits(uint64(x) < uint64(y)))
	case OpMirror:
		if y <= 0 {
			return 0
		}
		m := max(x, -x) % (2 * y)
		return min(m, 2*y-1-m)
	case OpWrap:
		if y <= 0 {
			return 0
		}
		return (x%y + y) % y
	case OpLowBit:
		return int64(bits.TrailingZeros32(uint32(x)))
	}
	panic("ir: cannot evaluate integer " + op.String())
}

// evalFloat works in float64, which rounds +, -, *, / and sqrt of float32 operands correctly.
func evalFloat(op Op, t Type, x, y, z float64) Bits {
	var r float64
	switch op {
	case OpAdd:
		r = x + y
	case OpSub:
		r = x - y
	case OpMul:
		r = x * y
	case OpDiv:
		r = x / y
	case OpNeg:
		r = -x
	case OpAbs:
		r = math.Abs(x)
	case OpMin, OpMax, OpLesser, OpGreater:
		r = y
		if (op == OpMin || op == OpLesser) && x < y || (op == OpMax || op == OpGreater) && x > y ||
			(op == OpMin || op == OpMax) && math.IsNaN(y) {
			r = x
		}
	case OpFMA:
		if t.Kind == KindF32 {
			r = sumRoundedToOdd(float64(x*y), z)
		} else {
			r = math.FMA(x, y, z)
		}
	case OpSqrt:
		r = math.Sqrt(x)
	case OpFloor:
		r = math.Floor(x)
	case OpCeil:
		r = math.Ceil(x)
	case OpTrunc:
		r = math.Trunc(x)
	case OpRoundEven:
		r = math.RoundToEven(x)
	case OpEq:
		return BoolBits(x == y)
	case OpNe:
		return BoolBits(x != y)
	case OpLt:
		return BoolBits(x < y)
	case OpLe:
		return BoolBits(x <= y)
	default:
		panic("ir: cannot evaluate float " + op.String())
	}
	return FloatBits(t, r)
}

// sumRoundedToOdd adds so that a second rounding, to float32, gives what a single one would.
func sumRoundedToOdd(x, y float64) float64 {
	sum := x + y
	part := sum - x
	lost := (x - (sum - part)) + (y - part)
	if lost == 0 || math.IsNaN(lost) || math.Float64bits(sum)&1 == 1 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
}

func convert(to, from Type, x Bits) Bits {
	switch {
	case from.IsFloat() && to.IsFloat():
		return FloatBits(to, x.Float(from))
	case from.IsFloat():
		f, limits := x.Float(from), fullRange(to)
		switch {
		case math.IsNaN(f):
			return 0
		case f <= float64(limits.Min):
			return Bits(limits.Min)
		case f >= float64(limits.Max):
			return Bits(limits.Max)
		}
		return Bits(int64(f))
	case to.Kind == KindF32:
		return Bits(math.Float32bits(float32(int64(x))))
	case to.Kind == KindF64:
		return FloatBits(to, float64(int64(x)))
	default:
		return IntBits(to, int64(x))
	}
}

// Identity returns the value that a partial result of the reduction op starts from. A partial result
// joins the total as op(partial, total).
func Identity(op Op, t Type) Bits {
	switch {
	case t.IsFloat() && op == OpAdd:
		return FloatBits(t, math.Copysign(0, -1))
	case t.IsFloat() && op == OpMul:
		return FloatBits(t, 1)
	case op == OpLesser:
		return FloatBits(t, math.Inf(1))
	case op == OpGreater:
		return FloatBits(t, math.Inf(-1))
	case t.IsFloat():
		return FloatBits(t, math.NaN())
	case op == OpMul, op == OpAnd && t.IsTruth():
		return 1
	case op == OpAnd:
		return IntBits(t, -1)
	case op == OpMin:
		return Bits(fullRange(t).Max)
	case op == OpMax:
		return Bits(fullRange(t).Min)
	default:
		return 0
	}
}
