package arm64

import (
	"math"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// floatRows has the rows of an operation on floats, and on vectors of them.
var floatRows = [...]struct{ scalar, vector opcode }{
	ir.OpAdd:       {fadd, vfadd},
	ir.OpSub:       {fsub, vfsub},
	ir.OpMul:       {fmul, vfmul},
	ir.OpDiv:       {fdiv, vfdiv},
	ir.OpNeg:       {fneg, vfneg},
	ir.OpAbs:       {fabs, vfabs},
	ir.OpSqrt:      {fsqrt, vfsqrt},
	ir.OpFloor:     {frintm, vfrintm},
	ir.OpCeil:      {frintp, vfrintp},
	ir.OpTrunc:     {frintz, vfrintz},
	ir.OpRoundEven: {frintn, vfrintn},
}

// float selects an operation on floats or vectors of them.
func (s selection) float(v *ir.Value) reg {
	t := v.Type
	switch {
	case v.Op == ir.OpFMA:
		return s.fused(v)
	case v.Op == ir.OpLesser, v.Op == ir.OpGreater:
		return s.extreme(v)
	case v.Op == ir.OpMul && t.IsVector():
		op, x, y := factors(vfmul, vfmulScalar, v.Args[0], v.Args[1])
		return s.apply(op, t, 0, x, y)
	case int(v.Op) >= len(floatRows) || floatRows[v.Op].scalar == 0:
		return unsupported(v)
	default:
		return s.apply(byShape(t, floatRows[v.Op].scalar, floatRows[v.Op].vector), t, 0, v.Args...)
	}
}

// factors chooses the row that multiplies by a scalar if that spares a splat.
func factors(byVector, byScalar opcode, x, y *ir.Value) (op opcode, first, second *ir.Value) {
	switch {
	case y.Op == ir.OpSplat:
		return byScalar, x, y.Args[0]
	case x.Op == ir.OpSplat:
		return byScalar, y, x.Args[0]
	default:
		return byVector, x, y
	}
}

func (s selection) fused(v *ir.Value) reg {
	t, f := v.Type, codegen.FusedOf(v)
	scalar, negating, byVector, byScalar := fmadd, fnmsub, vfmla, vfmlaScalar
	if f.NegateProduct {
		scalar, negating, byVector, byScalar = fmsub, fnmadd, vfmls, vfmlsScalar
	}
	switch {
	case t.IsVector():
		op, x, y := factors(byVector, byScalar, f.X, f.Y)
		return s.apply(op, t, 0, x, y, v.Args[2])
	case f.NegateAddend:
		return s.apply(negating, t, 0, f.X, f.Y, f.Z)
	default:
		return s.apply(scalar, t, 0, f.X, f.Y, f.Z)
	}
}

// extreme selects lesser or greater, which give y for NaN and for equal zeros. The processor's minimum and
// maximum order the zeros, and either pass NaN on or skip a quiet one, so they serve only against a constant.
func (s selection) extreme(v *ir.Value) reg {
	t, x, y := v.Type, v.Args[0], v.Args[1]
	low, high, passing, skipping := x, y, byShape(t, fmin, vfmin), byShape(t, fminnm, vfminnm)
	if v.Op == ir.OpGreater {
		low, high, passing, skipping = y, x, byShape(t, fmax, vfmax), byShape(t, fmaxnm, vfmaxnm)
	}
	switch {
	case isNonzeroNumber(x):
		return s.apply(passing, t, 0, x, y)
	case (isNonzeroNumber(y) || v.Op == ir.OpGreater && codegen.IsZero(y)) && isQuiet(x):
		return s.apply(skipping, t, 0, x, y)
	case t.IsVector():
		return s.blend(t, s.apply(vfcmgt, t, 0, high, low), s.Reg(x), s.Reg(y))
	default:
		return s.conditionally(fcsel, t, s.compareFloats(ir.OpLt, low, high), s.Reg(x), s.Reg(y))
	}
}

func isNonzeroNumber(v *ir.Value) bool { return v.IsConst() && math.Abs(v.Float()) > 0 }

// isQuiet reports whether v cannot be a signalling NaN.
func isQuiet(v *ir.Value) bool {
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpFMA, ir.OpSqrt, ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRoundEven, ir.OpConvert:
		return true
	case ir.OpLesser, ir.OpGreater:
		return isNonzeroNumber(v.Args[1]) || codegen.IsZero(v.Args[1])
	default:
		return false
	}
}

// conversion needs no repairs: the processor saturates, and turns NaN into 0.
func (s selection) conversion(v *ir.Value) reg {
	x := v.Args[0]
	to, from := v.Type, x.Type
	switch {
	case to.IsVector() && to.IsFloat():
		return s.apply(vscvtf, to, 0, x)
	case to.IsVector():
		return s.apply(vfcvtzs, to, 0, x)
	case to == ir.I64 && from == ir.I32:
		return s.apply(sxtw, to, 0, x)
	case to.IsInt() && from.IsInt():
		return s.combine(orr, to, 0, zero, s.Reg(x))
	case to.IsInt() && from == ir.F32:
		return s.apply(fcvtzsSingle, to, 0, x)
	case to.IsInt():
		return s.apply(fcvtzsDouble, to, 0, x)
	case from.IsFloat():
		return s.apply(fcvt, to, 0, x)
	case to == ir.F32:
		return s.Emit(to, row(scvtfSingle, from, 0, s.Reg(x)))
	default:
		return s.Emit(to, row(scvtfDouble, from, 0, s.Reg(x)))
	}
}

// transfer moves the bits of a scalar between a general and a vector register.
func (s selection) transfer(to ir.Type, x *ir.Value) reg {
	if to.IsFloat() {
		return s.apply(fmovToVector, to, 0, x)
	}
	return s.apply(fmovToGeneral, to, 0, x)
}
