package arm64

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// selection has the methods that choose instructions.
type selection struct{ *codegen.Selector }

// Vector types that stand for a register where only the width of its lanes matters, if that.
var (
	words       = ir.Type{Kind: ir.KindI32, Lanes: 4}
	doublewords = ir.Type{Kind: ir.KindI64, Lanes: 2}
)

// Select implements codegen.Target.
func (Target) Select(selector *codegen.Selector, v *ir.Value) codegen.Reg {
	s := selection{selector}
	switch {
	case v.Op >= ir.OpRead:
		return s.access(v)
	case v.Op == ir.OpSelect:
		return s.choice(v)
	case v.Op == ir.OpConvert:
		return s.conversion(v)
	case v.Op == ir.OpBitcast:
		return s.transfer(v.Type, v.Args[0])
	case v.Op.IsComparison() && v.Type.IsVector():
		return s.compareLanes(v)
	case codegen.IsTest(v):
		return s.truth(s.compare(v))
	case v.Op.IsMachineLevel():
		return s.lanes(v)
	case v.Type.IsFloat():
		return s.float(v)
	case v.Type.IsVector():
		return s.integerVector(v)
	default:
		return s.integer(v)
	}
}

func unsupported(v *ir.Value) reg {
	panic("arm64: no instruction for " + v.Op.String() + " of " + v.Type.String())
}

// row returns an instruction of the table on values of type t. One that updates a register has it last.
func row(op opcode, t ir.Type, imm int64, sources ...reg) inst {
	in := inst{Op: op, Size: uint8(t.Bits() / 8), Imm: imm}
	copy(in.Src[:], sources)
	if forms[op].fields&updates != 0 {
		in.Tie = 1 << (len(sources) - 1)
	}
	return in
}

// combine emits a row on registers.
func (s selection) combine(op opcode, t ir.Type, imm int64, sources ...reg) reg {
	return s.Emit(t, row(op, t, imm, sources...))
}

// share is combine, unless the block has the instruction already.
func (s selection) share(op opcode, t ir.Type, imm int64, sources ...reg) reg {
	return s.EmitShared(t, row(op, t, imm, sources...))
}

// apply emits a row on values.
func (s selection) apply(op opcode, t ir.Type, imm int64, args ...*ir.Value) reg {
	var sources [3]reg
	for k, arg := range args {
		sources[k] = s.Reg(arg)
	}
	return s.combine(op, t, imm, sources[:len(args)]...)
}

// regOrZero returns the register of a scalar, for a row that can read the zero register.
func (s selection) regOrZero(v *ir.Value) reg {
	if codegen.IsZero(v) {
		return zero
	}
	return s.Reg(v)
}

// byShape chooses between the rows for scalars and for vectors.
func byShape(t ir.Type, scalar, vector opcode) opcode {
	if t.IsVector() {
		return vector
	}
	return scalar
}
