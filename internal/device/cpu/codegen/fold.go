package codegen

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Absorbs reports whether v is an op that the instruction being selected should compute itself: nothing else
// uses it, and it does not move into a loop.
func (s *Selector) Absorbs(v *ir.Value, op ir.Op) bool {
	return v.Op == op && s.facts[v.ID].uses == 1 && s.facts[v.ID].loop == s.loop
}

// Rereads reports whether v is a read without mask or extension that would give the same value here.
func (s *Selector) Rereads(v *ir.Value) bool {
	return s.isCurrent(v) && 8*v.Args[0].Type.Elem.Size() == v.Type.Bits()
}

func (s *Selector) isCurrent(v *ir.Value) bool {
	return v.Op == ir.OpRead && s.facts[v.ID].epoch == s.epoch && len(v.Args) == 2
}

// AbsorbsByte reports whether v is a read of a uint8 that should become a memory operand here.
func (s *Selector) AbsorbsByte(v *ir.Value) bool {
	return s.Absorbs(v, ir.OpRead) && s.isCurrent(v) && v.Args[0].Type.Elem == array.Uint8
}

// Update reports whether a write stores the result of an operation on what its place holds, and can absorb both.
// It returns the operation's second operand.
func (s *Selector) Update(write *ir.Value) (operand *ir.Value, ok bool) {
	x := write.Args[2]
	if len(x.Args) != 2 || !x.Op.IsPure() || !s.Absorbs(x, x.Op) {
		return nil, false
	}
	for k, old := range x.Args {
		if (k == 0 || x.Op.IsCommutative()) && s.AbsorbsRead(old) && old.Int == write.Int && slices.Equal(old.Args, write.Args[:2]) {
			return x.Args[1-k], true
		}
	}
	return nil, false
}

// AbsorbsRead reports whether v is a read that should become a memory operand here.
func (s *Selector) AbsorbsRead(v *ir.Value) bool { return s.Absorbs(v, ir.OpRead) && s.Rereads(v) }

// Operands returns in with args as its sources. One that in.Fold allows becomes Memory if AbsorbsRead.
// A nil argument leaves its source as it is. Selecting the address may emit instructions.
func (s *Selector) Operands(in Inst, args ...*ir.Value) Inst {
	for k := len(args) - 1; k >= 0; k-- {
		switch {
		case args[k] == nil:
		case in.Fold.Has(k) && s.AbsorbsRead(args[k]):
			in.Src[k], in.Mem, in.Fold = regalloc.Memory, s.Address(args[k]), 0
		default:
			in.Src[k] = s.Reg(args[k])
		}
	}
	return in
}

// Address returns the address of a read, write or atomic. Its Scale is the element's size, and constants
// are in Disp. If Space is Locals, Base is None until the frame is laid out.
func (s *Selector) Address(access *ir.Value) Address {
	buffer, index := access.Args[0], access.Args[1]
	elements := access.Int
	for buffer.Op == ir.OpOffset && buffer.Args[1].IsConst() {
		buffer, elements = buffer.Args[0], elements+buffer.Args[1].Int
	}
	index, constant := s.splitIndex(index)
	elements += constant
	if index == nil && s.Absorbs(buffer, ir.OpOffset) {
		buffer, index = buffer.Args[0], buffer.Args[1]
	}
	const maxElements = 1 << 26 // leaves room in Disp for the frame's offset
	if elements > maxElements || elements < -maxElements {
		buffer, elements = s.Derive(ir.OpOffset, buffer.Type, buffer, s.DeriveConst(ir.I64, ir.Bits(elements))), 0
	}
	address := s.BufferAddress(buffer)
	address.Disp += int32(elements) * int32(address.Scale)
	if index != nil {
		address.Index = s.Reg(index)
	}
	return address
}

// BufferAddress returns the address of a buffer's first element, with the element's size as Scale.
func (s *Selector) BufferAddress(buffer *ir.Value) Address {
	scale := uint8(buffer.Type.Elem.Size())
	if buffer.Op == ir.OpStack {
		return Address{Space: regalloc.Locals, Disp: s.facts[buffer.ID].offset, Scale: scale}
	}
	return Address{Base: s.Reg(buffer), Scale: scale}
}

// splitIndex writes an i64 as a variable, which may be nil, plus a constant. The variable may be an i32 that
// is not negative, since its register then holds the same i64.
func (s *Selector) splitIndex(index *ir.Value) (variable *ir.Value, constant int64) {
	for {
		switch {
		case index.IsConst():
			return nil, constant + index.Int
		case index.Op == ir.OpAdd && index.Args[1].IsConst() && (index.Type == ir.I64 || extendsFreely(index)):
			index, constant = index.Args[0], constant+index.Args[1].Int
		case index.Op == ir.OpConvert && index.Type == ir.I64 && index.Args[0].Type == ir.I32 &&
			(index.Args[0].Range.Min >= 0 || s.facts[index.Args[0].ID].checked || extendsFreely(index.Args[0])):
			index = index.Args[0]
		default:
			return index, constant
		}
	}
}

// extendsFreely reports whether an i32 is the sum, without wrapping, of a natural number and a constant.
func extendsFreely(sum *ir.Value) bool {
	return sum.Op == ir.OpAdd && sum.Args[1].IsConst() && sum.Args[0].Range.Within(0, math.MaxInt32-max(sum.Args[1].Int, 0))
}

// Condition sets the flags from a Bool, and returns the condition under which it is true. The caller's next
// instruction must be the one that reads them.
func (s *Selector) Condition(v *ir.Value) Cond {
	switch {
	case v.Op == ir.OpNot:
		return s.Condition(v.Args[0]).Not()
	case s.Recomputes(v):
		return s.target.Compare(s, v)
	default:
		return s.target.Test(s, s.Reg(v))
	}
}

// IsTest reports whether the Bool v is for Target.Compare: a comparison, any or all.
func IsTest(v *ir.Value) bool { return v.Op.IsComparison() || v.Op == ir.OpAny || v.Op == ir.OpAll }

// Recomputes reports whether the Bool v is a test that is better made again here than kept in a register.
func (s *Selector) Recomputes(v *ir.Value) bool { return IsTest(v) && s.facts[v.ID].loop == s.loop }

// AndNot writes an `and` as x & ^y, if one of its operands is a complement.
func AndNot(and *ir.Value) (x, y *ir.Value, ok bool) {
	for k, arg := range and.Args {
		if arg.Op == ir.OpNot {
			return and.Args[1-k], arg.Args[0], true
		}
	}
	return nil, nil, false
}

// Fused is a multiply-add with its negations taken out: ±(X*Y) ± Z.
type Fused struct {
	X, Y, Z                     *ir.Value
	NegateProduct, NegateAddend bool
}

// FusedOf takes the negations out of the operands of an OpFMA.
func FusedOf(fma *ir.Value) Fused {
	var args [3]*ir.Value
	var negated [3]bool
	for k, arg := range fma.Args {
		if args[k], negated[k] = arg, arg.Op == ir.OpNeg; negated[k] {
			args[k] = arg.Args[0]
		}
	}
	return Fused{args[0], args[1], args[2], negated[0] != negated[1], negated[2]}
}

// IsZero reports whether v is a constant with no bit set.
func IsZero(v *ir.Value) bool { return v.IsConst() && v.Int == 0 }
