package amd64

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// generalRows has the rows of an operation with a register, and with an immediate, as its second operand.
var generalRows = [...]struct{ plain, immediate opcode }{
	ir.OpAnd:  {and, andImm},
	ir.OpOr:   {or, orImm},
	ir.OpXor:  {xor, xorImm},
	ir.OpMul:  {imul, imulImm},
	ir.OpShl:  {shlx, shlImm},
	ir.OpShr:  {sarx, sarImm},
	ir.OpShrU: {shrx, shrImm},
}

// integer selects an operation on scalar integers or truth values.
func (s selection) integer(v *ir.Value) reg {
	t, x, y := v.Type, v.Args[0], v.Args[len(v.Args)-1]
	switch v.Op {
	case ir.OpAdd:
		return s.sum(t, x, y)
	case ir.OpSub:
		if y.IsConst() {
			return s.sum(t, x, s.DeriveConst(t, ir.IntBits(t, -y.Int)))
		}
		return s.Emit(t, s.Operands(inst{Op: sub, Size: codegen.SizeOf(t), Tie: first, Fold: second}, x, y))
	case ir.OpMul:
		return s.product(v)
	case ir.OpMulHigh:
		whole := s.Derive(ir.OpMul, ir.I64, s.extended(x), s.extended(y))
		return s.apply(shrImm, ir.I64, 32, whole)
	case ir.OpDiv, ir.OpRem:
		in := inst{Op: quotient, Size: codegen.SizeOf(t), Fold: either, Clobbers: regalloc.SetOf(rax, rdx)}
		if v.Op == ir.OpRem {
			in.Op = remainder
		}
		return s.Emit(t, s.Operands(in, x, y))
	case ir.OpNeg:
		return s.apply(neg, t, 0, x)
	case ir.OpNot:
		if t == ir.Bool {
			return s.apply(xorImm, t, 1, x)
		}
		return s.apply(not, t, 0, x)
	case ir.OpAbs:
		return s.extreme(greater, s.Derive(ir.OpNeg, t, x), x)
	case ir.OpMin:
		return s.extreme(less, x, y)
	case ir.OpMax:
		return s.extreme(greater, x, y)
	case ir.OpAnd:
		if x, y, ok := codegen.AndNot(v); ok && !x.IsConst() {
			return s.apply(andn, t, 0, y, x)
		}
		for k, less := range v.Args {
			if less.Op == ir.OpAdd && less.Args[0] == v.Args[1-k] && less.Args[1].IsInt(-1) {
				return s.apply(blsr, t, 0, less.Args[0])
			}
		}
		return s.binary(v)
	case ir.OpOr, ir.OpXor:
		return s.binary(v)
	case ir.OpShl, ir.OpShr, ir.OpShrU:
		if y.IsConst() {
			return s.apply(generalRows[v.Op].immediate, t, codegen.ShiftCount(y), x)
		}
		return s.binary(v)
	}
	return unsupported(v)
}

func (s selection) binary(v *ir.Value) reg {
	if n, ok := immediate(v.Args[1]); ok {
		return s.apply(generalRows[v.Op].immediate, v.Type, n, v.Args[0])
	}
	return s.apply(generalRows[v.Op].plain, v.Type, 0, v.Args...)
}

func (s selection) extended(x *ir.Value) *ir.Value {
	if x.IsConst() {
		return s.DeriveConst(ir.I64, ir.Bits(x.Int))
	}
	return s.Derive(ir.OpConvert, ir.I64, x)
}

func (s selection) sum(t ir.Type, x, y *ir.Value) reg {
	size := codegen.SizeOf(t)
	if n, ok := immediate(y); ok {
		return s.Emit(t, s.Operands(inst{Op: addImm, Size: size, Fold: first, Imm: n}, x))
	}
	for range 2 {
		if scale := s.scaleOf(y); scale != 0 && !x.IsConst() {
			return s.Emit(t, inst{Op: lea, Size: size, Mem: address{Base: s.Reg(x), Index: s.Reg(y.Args[0]), Scale: scale}})
		}
		x, y = y, x
	}
	return s.Emit(t, s.Operands(inst{Op: add, Size: size, Fold: either}, x, y))
}

// scaleOf returns the factor of a product that an address can absorb, or 0.
func (s selection) scaleOf(v *ir.Value) uint8 {
	if n, ok := codegen.LeftShift(v); ok && n <= 3 && s.Absorbs(v, v.Op) {
		return 1 << n
	}
	return 0
}

func (s selection) product(v *ir.Value) reg {
	t, x, y := v.Type, v.Args[0], v.Args[1]
	switch count, shifts := codegen.LeftShift(v); {
	case y.IsInt(2), y.IsInt(3), y.IsInt(5), y.IsInt(9):
		return s.Emit(t, inst{Op: lea, Size: codegen.SizeOf(t), Mem: address{Base: s.Reg(x), Index: s.Reg(x), Scale: uint8(y.Int - 1)}})
	case shifts:
		return s.apply(shlImm, t, count, x)
	default:
		return s.binary(v)
	}
}

// extreme gives x if it compares to y as cond says, else y.
func (s selection) extreme(cond codegen.Cond, x, y *ir.Value) reg {
	in := inst{Op: cmp, Size: codegen.SizeOf(x.Type), Fold: either, Src: [3]reg{s.Reg(x), s.Reg(y)}}
	if n, ok := immediate(y); ok {
		in = with(row(cmpImm, x.Type, n), s.Reg(x))
	}
	s.EmitFlags(in)
	return s.conditionalMove(cond, x.Type, s.Reg(x), s.Reg(y))
}

func (s selection) conditionalMove(cond codegen.Cond, t ir.Type, x, y reg) reg {
	return s.Emit(t, inst{Op: choose, Size: codegen.SizeOf(t), Cond: uint8(cond), Tie: either, Fold: either, Src: [3]reg{x, y}})
}

// truth turns the flags into a Bool.
func (s selection) truth(cond codegen.Cond) reg {
	return s.Emit(ir.Bool, inst{Op: set, Cond: uint8(cond)})
}

func (s selection) offset(v *ir.Value) reg {
	buffer, n := v.Args[0], v.Args[1]
	if n.IsConst() {
		return s.sum(v.Type, buffer, s.DeriveConst(ir.I64, ir.Bits(n.Int*int64(v.Type.Elem.Size()))))
	}
	m := s.BufferAddress(buffer)
	m.Index = s.Reg(n)
	return s.Emit(v.Type, inst{Op: lea, Size: 8, Mem: m})
}
