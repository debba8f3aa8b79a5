package amd64

import (
	"math"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// floatRows has the row of an operation on vectors of floats, that for scalars, and their immediate.
var floatRows = [...]struct {
	vector, scalar opcode
	imm            int64
}{
	ir.OpAdd:       {vadd, vadd, 0},
	ir.OpSub:       {vsub, vsub, 0},
	ir.OpMul:       {vmul, vmul, 0},
	ir.OpDiv:       {vdiv, vdiv, 0},
	ir.OpLesser:    {vmin, vmin, 0},
	ir.OpGreater:   {vmax, vmax, 0},
	ir.OpSqrt:      {vsqrt, vsqrtScalar, 0},
	ir.OpRoundEven: {vround, vroundScalar, 8},
	ir.OpFloor:     {vround, vroundScalar, 9},
	ir.OpCeil:      {vround, vroundScalar, 10},
	ir.OpTrunc:     {vround, vroundScalar, 11},
}

// float selects an operation on floats or vectors of them.
func (s selection) float(v *ir.Value) reg {
	t := v.Type
	sign := ir.Bits(1) << (t.Bits() - 1)
	switch {
	case v.Op == ir.OpNeg:
		return s.alterBits(vxor, v.Args[0], sign)
	case v.Op == ir.OpAbs:
		return s.alterBits(vand, v.Args[0], ^sign)
	case v.Op == ir.OpFMA:
		f := codegen.FusedOf(v)
		in := inst{Op: fused, Size: codegen.SizeOf(t), Cond: formatOf(t), Tie: anyOf3, Fold: anyOf3}
		if f.NegateProduct {
			in.Imm += negateProduct
		}
		if f.NegateAddend {
			in.Imm += negateAddend
		}
		return s.Emit(t, s.Operands(in, f.X, f.Y, f.Z))
	case int(v.Op) >= len(floatRows) || floatRows[v.Op].vector == 0:
		return unsupported(v)
	case t.IsVector():
		return s.apply(floatRows[v.Op].vector, t, floatRows[v.Op].imm, v.Args...)
	default:
		return s.apply(floatRows[v.Op].scalar, t, floatRows[v.Op].imm, v.Args...)
	}
}

// alterBits combines the bits of a float with a constant, which is a vector even for a scalar.
func (s selection) alterBits(op opcode, x *ir.Value, bits ir.Bits) reg {
	whole := x.Type
	whole.Lanes = max(whole.Lanes, uint8(8*xmmBytes/whole.Bits()))
	in := row(op, x.Type, 0)
	in.Fold = second
	return s.Emit(x.Type, with(in, s.Reg(x), s.Const(whole, bits)))
}

func (s selection) conversion(v *ir.Value) reg {
	x := v.Args[0]
	to, from := v.Type, x.Type
	switch {
	case to.IsVector() && to.IsFloat():
		return s.apply(byWidth(to, vcvtdq2ps, vcvtqq2pd), to, 0, x)
	case to.IsVector() && s.AVX512:
		return s.truncateMasked(to, x)
	case to.IsVector():
		return s.truncateSingles(x)
	case to == ir.I64 && from == ir.I32:
		return s.apply(movsxd, to, 0, x)
	case to.IsInt() && from.IsInt():
		return s.apply(mov, to, 0, x)
	case to.IsInt():
		in := inst{Op: truncate, Size: codegen.SizeOf(to), Cond: formatOf(from), Src: [3]reg{s.Reg(x)}}
		if codegen.HazardsOf(x) == (codegen.Hazards{}) {
			in.Op = vcvttf2si
		}
		return s.Emit(to, in)
	case from.IsInt():
		// The result takes its other lanes from the first source. Zero keeps it from waiting for them.
		in := inst{Op: vcvtsi2f, Size: codegen.SizeOf(from), Cond: formatOf(to), Fold: second}
		return s.Emit(to, s.Operands(in, s.DeriveConst(to, 0), x))
	default:
		return s.Emit(to, with(row(vcvtFloatScalar, from, 0), s.Reg(x)))
	}
}

// truncateSingles repairs the least integer that the processor gives for NaN and every overflow.
func (s selection) truncateSingles(x *ir.Value) reg {
	t, hazards := x.Type, codegen.HazardsOf(x)
	r := s.combine(vcvttps2dq, t, 0, s.Reg(x))
	if hazards.Overflow {
		limit := s.Const(t, ir.FloatBits(t, 1<<31))
		r = s.combine(vpxor, t, 0, r, s.combine(vcmp, t, predicateGreaterOrEqual, s.Reg(x), limit))
	}
	if hazards.NaN {
		r = s.combine(vpand, t, 0, r, s.combine(vcmp, t, predicateOrdered, s.Reg(x), s.Reg(x)))
	}
	return r
}

// truncateDoubles converts a vector of f64 to half a vector of i32.
func (s selection) truncateDoubles(x *ir.Value) reg {
	t, hazards, r := x.Type, codegen.HazardsOf(x), s.Reg(x)
	numbers := none
	if s.AVX512 {
		numbers = s.numbers(x)
	} else if hazards.NaN {
		r = s.combine(vand, t, 0, r, s.combine(vcmp, t, predicateOrdered, r, r))
	}
	if hazards.Overflow {
		r = s.combine(vmin, t, 0, r, s.Const(t, ir.FloatBits(t, math.MaxInt32)))
	}
	return s.Emit(halfOf(t), with(row(vcvttpd2dq, t, 0), r, none, numbers))
}

// transfer moves the bits of a scalar between a general and a vector register.
func (s selection) transfer(to ir.Type, x *ir.Value) reg {
	if to.IsFloat() {
		return s.apply(vmovToVector, to, 0, x)
	}
	return s.apply(vmovToGeneral, to, 0, x)
}
