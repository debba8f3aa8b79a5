package emit

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/ir"
)

// In a form, X, Y and Z stand for the operands, T for the type of the first, U for its unsigned twin and M for its width less 1.
var (
	anyForms = map[ir.Op]string{
		ir.OpAdd: "X + Y", ir.OpSub: "X - Y", ir.OpMul: "X * Y", ir.OpDiv: "X / Y", ir.OpRem: "X % Y", ir.OpNeg: "-X",
		ir.OpAnd: "X & Y", ir.OpOr: "X | Y", ir.OpXor: "X ^ Y", ir.OpNot: "!X",
		ir.OpEq: "X == Y", ir.OpNe: "X != Y", ir.OpLt: "X < Y", ir.OpLe: "X <= Y", ir.OpSelect: "X ? Y : Z",
	}
	intForms = map[ir.Op]string{
		ir.OpAdd: "(T)((U)X + (U)Y)", ir.OpSub: "(T)((U)X - (U)Y)", ir.OpMul: "(T)((U)X * (U)Y)",
		ir.OpDiv: "div_T(X, Y)", ir.OpRem: "rem_T(X, Y)", ir.OpMulHigh: "mulhigh_T(X, Y)", ir.OpNeg: "neg_T(X)", ir.OpAbs: "abs_T(X)",
		ir.OpMin: "X < Y ? X : Y", ir.OpMax: "X > Y ? X : Y", ir.OpNot: "~X",
		ir.OpShl: "(T)((U)X << (Y & M))", ir.OpShr: "X >> (Y & M)", ir.OpShrU: "(T)((U)X >> (Y & M))",
		ir.OpWithin: "(U)X < (U)Y", ir.OpMirror: "mirror_T(X, Y)", ir.OpWrap: "wrap_T(X, Y)",
	}
	floatForms = map[ir.Op]string{
		ir.OpMin: "Y != Y || X < Y ? X : Y", ir.OpMax: "Y != Y || X > Y ? X : Y", ir.OpLesser: "X < Y ? X : Y", ir.OpGreater: "X > Y ? X : Y",
		ir.OpAbs: "@(fabs)(X)", ir.OpFMA: "@(fma)(X, Y, Z)", ir.OpSqrt: "@(sqrt)(X)",
		ir.OpFloor: "@(floor)(X)", ir.OpCeil: "@(ceil)(X)", ir.OpTrunc: "@(trunc)(X)", ir.OpRoundEven: "@(rint)(X)",
	}
)

// expression returns the text of a pure operation.
func (w *writer) expression(v *ir.Value) string {
	from, x := v.Args[0].Type, w.name(v.Args[0])
	switch {
	case v.Op == ir.OpConvert && from.IsFloat() && v.Type.IsInt():
		return fmt.Sprintf("%s_of_%s(%s)", v.Type, from, x)
	case v.Op == ir.OpConvert:
		return fmt.Sprintf("(%s)%s", v.Type, x)
	case v.Op == ir.OpBitcast && from.IsFloat():
		return toBits(from, x)
	case v.Op == ir.OpBitcast:
		return fromBits(v.Type, x)
	}
	var text strings.Builder
	for _, c := range formOf(v) {
		switch c {
		case 'X', 'Y', 'Z':
			text.WriteString(w.name(v.Args[c-'X']))
		case 'T':
			text.WriteString(from.String())
		case 'U':
			text.WriteString(unsigned(from))
		case 'M':
			text.WriteString(strconv.Itoa(from.Bits() - 1))
		case '@':
			text.WriteString("MATH_" + from.String())
		default:
			text.WriteRune(c)
		}
	}
	return text.String()
}

func formOf(v *ir.Value) string {
	from := v.Args[0].Type
	if form, ok := floatForms[v.Op]; ok && from.IsFloat() {
		return form
	}
	if form, ok := intForms[v.Op]; ok && from.IsInt() && !isDefinedInC(v) {
		return form
	}
	if form, ok := anyForms[v.Op]; ok {
		return form
	}
	panic("emit: a thread cannot run " + v.Op.String())
}

// isDefinedInC reports whether an integer operation can neither overflow nor divide by zero. C's own operator then
// lets the compiler simplify addresses.
func isDefinedInC(v *ir.Value) bool {
	if len(v.Args) != 2 {
		return false
	}
	x, y := v.Args[0].Range, v.Args[1].Range
	fit := func(bounds ...int64) bool {
		for _, n := range bounds {
			if n != int64(int32(n)) {
				return false
			}
		}
		return v.Type == ir.I32
	}
	switch v.Op {
	case ir.OpAdd:
		return fit(x.Min+y.Min, x.Max+y.Max)
	case ir.OpSub:
		return fit(x.Min-y.Max, x.Max-y.Min)
	case ir.OpMul:
		return fit(x.Min*y.Min, x.Min*y.Max, x.Max*y.Min, x.Max*y.Max)
	default:
		return (v.Op == ir.OpDiv || v.Op == ir.OpRem) && y.Min > 0
	}
}

func unsigned(t ir.Type) string { return fmt.Sprint("u", t.Bits()) }

// fromBits returns the value of a type that lies in the low bits of an integer.
func fromBits(t ir.Type, bits string) string {
	switch {
	case t.IsFloat():
		return fmt.Sprintf("%s_of_bits((i%d)%s)", t, t.Bits(), bits)
	case t == ir.Bool:
		return fmt.Sprintf("(%s & 1) != 0", bits)
	default:
		return fmt.Sprintf("(%s)%s", t, bits)
	}
}

func toBits(t ir.Type, x string) string {
	if t.IsFloat() {
		return fmt.Sprintf("bits_of_%s(%s)", t, x)
	}
	return x
}

// name returns a variable, or a constant that can stand wherever one can.
func (w *writer) name(v *ir.Value) string {
	switch {
	case !v.IsConst():
		return "v" + strconv.Itoa(int(v.ID))
	case v.IsBuffer():
		return fmt.Sprintf("((%s)0)", w.typeOf(v))
	case v.Type == ir.Bool:
		return strconv.FormatBool(v.Int != 0)
	case v.Type == ir.I32 && v.Int >= 0:
		return strconv.FormatInt(v.Int, 10)
	case v.Type == ir.I32 && v.Int > math.MinInt32:
		return fmt.Sprintf("(%d)", v.Int)
	case v.Type.IsInt():
		return fmt.Sprintf("((%s)%#xUL)", v.Type, uint64(v.Int))
	case math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0):
		return fromBits(v.Type, fmt.Sprintf("%#xUL", uint64(v.Int)))
	case v.Type == ir.F32:
		return fmt.Sprintf("(%sf)", strconv.FormatFloat(v.Float(), 'e', -1, 64))
	default:
		return fmt.Sprintf("(%s)", strconv.FormatFloat(v.Float(), 'e', -1, 64))
	}
}
