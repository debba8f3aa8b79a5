package amd64

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// selection has the methods that choose instructions.
type selection struct {
	*codegen.Selector
	Target
}

// Sets of sources, for Inst.Tie and Inst.Fold.
const (
	first  regalloc.Sources = 1
	second regalloc.Sources = 2
	third  regalloc.Sources = 4
	either                  = first | second
	anyOf3 regalloc.Sources = 7
)

// Vector types that stand for a register's width where the lanes do not matter.
var (
	xmm = ir.Type{Kind: ir.KindI32, Lanes: 4}
	ymm = ir.Type{Kind: ir.KindI32, Lanes: 8}
	zmm = ir.Type{Kind: ir.KindI32, Lanes: 16}
)

// whole returns the type that stands for a vector register.
func (s selection) whole() ir.Type {
	if s.AVX512 {
		return zmm
	}
	return ymm
}

// Select implements codegen.Target.
func (t Target) Select(selector *codegen.Selector, v *ir.Value) codegen.Reg {
	s := selection{selector, t}
	switch {
	case v.Op >= ir.OpRead:
		return s.access(v)
	case s.AVX512 && v.Type.IsVector() && v.Type.IsTruth():
		return s.maskRegister(v)
	case v.Op == ir.OpSelect:
		return s.choice(v)
	case v.Op == ir.OpConvert:
		return s.conversion(v)
	case v.Op == ir.OpBitcast:
		return s.transfer(v.Type, v.Args[0])
	case v.Type == ir.Bool && codegen.IsTest(v):
		return s.truth(s.compare(v))
	case v.Type.IsVector() && v.Op.IsComparison():
		return s.plainMask(v)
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
	panic("amd64: no instruction for " + v.Op.String() + " of " + v.Type.String())
}

// formatOf returns the format in which float instructions treat t.
func formatOf(t ir.Type) uint8 {
	format := ps
	if t.Bits() == 64 {
		format = pd
	}
	if !t.IsVector() {
		format += ss
	}
	return format
}

// row returns an instruction of the table on values of type t. Any source that it can take from memory folds.
func row(op opcode, t ir.Type, imm int64) inst {
	in := inst{Op: op, Size: codegen.SizeOf(t), Cond: formatOf(t), Imm: imm}
	switch f := &forms[op]; {
	case f.has(noMemory):
	case f.has(commutes):
		in.Fold = either
	case f.fields.rm == other:
		in.Tie, in.Fold = either, either
	case f.fields.rm == dst && f.fields.reg >= digit:
		in.Tie = first
	case f.fields.rm == src1:
		in.Fold = second
	case f.fields.rm == src0 && f.fields.vvvv != src0 && f.fields.vvvv != dst:
		in.Fold = first
	}
	return in
}

// apply emits a row on values, one of which may become a memory operand.
func (s selection) apply(op opcode, t ir.Type, imm int64, args ...*ir.Value) reg {
	return s.Emit(t, s.Operands(row(op, t, imm), args...))
}

// combine emits a row on registers.
func (s selection) combine(op opcode, t ir.Type, imm int64, sources ...reg) reg {
	return s.Emit(t, with(row(op, t, imm), sources...))
}

func with(in inst, sources ...reg) inst {
	copy(in.Src[:], sources)
	return in
}

// immediate returns a scalar integer constant that fits an instruction.
func immediate(v *ir.Value) (int64, bool) { return v.Int, v.IsConst() && fitsInt32(v.Int) }
