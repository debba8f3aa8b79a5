package arm64

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// generalRows has the rows of an operation with a register, and with an immediate, as its second operand.
var generalRows = [...]struct{ plain, immediate opcode }{
	ir.OpAnd:  {and, andImm},
	ir.OpOr:   {orr, orrImm},
	ir.OpXor:  {eor, eorImm},
	ir.OpShl:  {lsl, lslImm},
	ir.OpShr:  {asr, asrImm},
	ir.OpShrU: {lsr, lsrImm},
}

// integer selects an operation on scalar integers or truth values.
func (s selection) integer(v *ir.Value) reg {
	t, x, y := v.Type, v.Args[0], v.Args[len(v.Args)-1]
	if n, ok := codegen.LeftShift(v); ok {
		return s.apply(lslImm, t, n, x)
	}
	switch v.Op {
	case ir.OpAdd:
		return s.sum(t, x, y)
	case ir.OpSub:
		return s.difference(t, x, y)
	case ir.OpMul:
		if n, ok := codegen.Log2(y.Int - 1); ok && y.IsConst() {
			return s.apply(add, t, n, x, x)
		}
		return s.apply(madd, t, 0, x, y)
	case ir.OpMulHigh:
		return s.combine(lsrImm, ir.I64, 32, s.apply(smaddl, ir.I64, 0, x, y))
	case ir.OpDiv:
		return s.share(sdiv, t, 0, s.Reg(x), s.Reg(y))
	case ir.OpRem:
		return s.combine(msub, t, 0, s.share(sdiv, t, 0, s.Reg(x), s.Reg(y)), s.Reg(y), s.Reg(x))
	case ir.OpNeg:
		return s.Emit(t, s.shifting(sub, zero, x))
	case ir.OpNot:
		if t == ir.Bool {
			return s.apply(eorImm, t, 1, x)
		}
		return s.Emit(t, s.shifting(orn, zero, x))
	case ir.OpAbs:
		s.EmitFlags(row(subsImm, t, 0, s.Reg(x)))
		return s.conditionally(csneg, t, greaterOrEqual, s.Reg(x), s.Reg(x))
	case ir.OpMin:
		return s.conditionally(csel, t, s.compareIntegers(ir.OpLt, x, y), s.Reg(x), s.regOrZero(y))
	case ir.OpMax:
		return s.conditionally(csel, t, s.compareIntegers(ir.OpLt, x, y), s.regOrZero(y), s.Reg(x))
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		if x, y, ok := codegen.AndNot(v); ok && v.Op == ir.OpAnd {
			return s.apply(bic, t, 0, x, y)
		}
		return s.Emit(t, s.logical(generalRows[v.Op].plain, generalRows[v.Op].immediate, x, y))
	case ir.OpShl, ir.OpShr, ir.OpShrU:
		if y.IsConst() {
			return s.apply(generalRows[v.Op].immediate, t, codegen.ShiftCount(y), x)
		}
		return s.apply(generalRows[v.Op].plain, t, 0, x, y)
	}
	return unsupported(v)
}

// absorbsShift reports whether v is a shift to the left that an instruction should apply to its operand.
func (s selection) absorbsShift(v *ir.Value) bool {
	_, ok := codegen.LeftShift(v)
	return ok && s.Absorbs(v, v.Op)
}

// shifting returns a row that can shift its second operand.
func (s selection) shifting(op opcode, x reg, y *ir.Value) inst {
	if n, _ := codegen.LeftShift(y); s.absorbsShift(y) {
		return row(op, y.Type, n, x, s.Reg(y.Args[0]))
	}
	return row(op, y.Type, 0, x, s.Reg(y))
}

// logical returns a commutative operation on bits.
func (s selection) logical(plain, immediate opcode, x, y *ir.Value) inst {
	if in := row(immediate, y.Type, y.Int, s.Reg(x)); y.IsConst() && fits(in) {
		return in
	}
	if s.absorbsShift(x) {
		x, y = y, x
	}
	return s.shifting(plain, s.Reg(x), y)
}

// arithmetic returns one of two opposite rows with the immediate y, if y is a constant that fits.
func (s selection) arithmetic(positive, negative opcode, x, y *ir.Value) (inst, bool) {
	op, n := signAndMagnitude(positive, negative, y.Int)
	in := row(op, y.Type, n, s.Reg(x))
	return in, y.IsConst() && fits(in)
}

func (s selection) sum(t ir.Type, x, y *ir.Value) reg {
	if in, ok := s.arithmetic(addImm, subImm, x, y); ok {
		return s.Emit(t, in)
	}
	if s.absorbsShift(x) || s.Absorbs(x, ir.OpMul) {
		x, y = y, x
	}
	return s.accumulate(add, madd, t, x, y)
}

func (s selection) difference(t ir.Type, x, y *ir.Value) reg {
	if in, ok := s.arithmetic(subImm, addImm, x, y); ok {
		return s.Emit(t, in)
	}
	return s.accumulate(sub, msub, t, x, y)
}

// accumulate adds y to x, or subtracts it, and absorbs a shift or a product in y.
func (s selection) accumulate(plain, multiplying opcode, t ir.Type, x, y *ir.Value) reg {
	if s.absorbsProduct(y) {
		return s.apply(multiplying, t, 0, y.Args[0], y.Args[1], x)
	}
	return s.Emit(t, s.shifting(plain, s.regOrZero(x), y))
}

// absorbsProduct leaves out the products that are only shifts.
func (s selection) absorbsProduct(v *ir.Value) bool {
	return s.Absorbs(v, ir.OpMul) && !s.absorbsShift(v)
}

// conditionally emits a row that gives x if cond holds of the flags, and otherwise something made from y.
func (s selection) conditionally(op opcode, t ir.Type, cond codegen.Cond, x, y reg) reg {
	in := row(op, t, 0, x, y)
	in.Cond = uint8(cond)
	return s.Emit(t, in)
}

// truth turns the flags into a Bool.
func (s selection) truth(cond codegen.Cond) reg {
	return s.conditionally(csinc, ir.Bool, cond.Not(), zero, zero)
}

func (s selection) offset(v *ir.Value) reg {
	buffer, n, size := v.Args[0], v.Args[1], v.Type.Elem.Size()
	if n.IsConst() {
		return s.sum(v.Type, buffer, s.DeriveConst(ir.I64, ir.Bits(n.Int*int64(size))))
	}
	return s.apply(add, v.Type, int64(log2(uint8(size))), buffer, n)
}
