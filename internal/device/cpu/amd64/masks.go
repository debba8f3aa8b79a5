package amd64

import (
	"math"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// This file selects what AVX-512 does with its mask registers.

// kmask stands for a mask register where the lanes do not matter.
var kmask = ir.Type{Kind: ir.KindMask32, Lanes: 16}

// maskRegister selects an operation that gives a mask.
func (s selection) maskRegister(v *ir.Value) reg {
	t, x, y := v.Type, v.Args[0], v.Args[len(v.Args)-1]
	const halfLanes = 8
	switch v.Op {
	case ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe, ir.OpWithin:
		return s.Emit(t, s.maskComparison(v))
	case ir.OpNot:
		if s.isFoldedComparison(x) {
			return s.Emit(t, s.maskComparison(v))
		}
		return s.combine(knot, t, 0, s.Reg(x))
	case ir.OpAnd:
		return s.bothMasks(v)
	case ir.OpOr:
		return s.combine(kor, t, 0, s.Reg(x), s.Reg(y))
	case ir.OpXor:
		return s.combine(kxor, t, 0, s.Reg(x), s.Reg(y))
	case ir.OpSelect:
		m, inverted := s.selectionMask(x, t)
		if x = v.Args[1]; inverted {
			x, y = y, x
		}
		return s.combine(kor, t, 0, s.combine(kand, t, 0, m, s.Reg(x)), s.combine(kandn, t, 0, m, s.Reg(y)))
	case ir.OpSplat:
		return s.spread(x, t)
	case ir.OpWiden:
		if v.Int == 0 {
			return s.Reg(x)
		}
		return s.combine(kshiftrw, t, halfLanes, s.Reg(x))
	case ir.OpNarrow:
		return s.combine(kunpckbw, t, 0, s.Reg(y), s.Reg(x))
	case ir.OpShuffle:
		expand := func(m *ir.Value) reg { return s.EmitShared(zmm, with(row(vpmovToVector, t, 0), s.Reg(m))) }
		return s.combine(vpmovToMask, t, 0, s.shuffleLanes(v, expand(x), expand(y)))
	}
	return unsupported(v)
}

// isFoldedComparison reports whether v is a comparison, or the complement of one, that its user can make itself.
func (s selection) isFoldedComparison(v *ir.Value) bool {
	return s.absorbsComparison(v) || s.Absorbs(v, ir.OpNot) && s.absorbsComparison(v.Args[0])
}

// isMaskedComparison reports whether an `and` of masks takes a single comparison.
func (s selection) isMaskedComparison(and *ir.Value) bool {
	return s.AVX512 && (s.isFoldedComparison(and.Args[0]) || s.isFoldedComparison(and.Args[1]))
}

// maskComparison returns the instruction for a comparison of vectors under any number of complements.
func (s selection) maskComparison(v *ir.Value) inst {
	negated := false
	for ; v.Op == ir.OpNot; v = v.Args[0] {
		negated = !negated
	}
	if x := v.Args[0]; (v.Op == ir.OpEq || v.Op == ir.OpNe) && codegen.IsZero(v.Args[1]) && s.Absorbs(x, ir.OpAnd) {
		op := vptestm
		if v.Op == ir.OpEq != negated {
			op = vptestnm
		}
		return s.Operands(row(op, x.Type, 0), x.Args...)
	}
	in := s.laneComparison(v)
	if negated {
		in.Imm ^= predicateNegation
	}
	return in
}

func (s selection) bothMasks(and *ir.Value) reg {
	if s.isMaskedComparison(and) {
		mask, comparison := and.Args[0], and.Args[1]
		if !s.isFoldedComparison(comparison) {
			mask, comparison = comparison, mask
		}
		in := s.maskComparison(comparison)
		in.Src[2] = s.Reg(mask)
		return s.Emit(and.Type, in)
	}
	x, y, inverted := s.conjuncts(and)
	if inverted {
		return s.combine(kandn, and.Type, 0, x, y)
	}
	return s.combine(kand, and.Type, 0, x, y)
}

// blend gives the floats or lanes of x that the mask m selects, and elsewhere those of y. If it can, it has the
// instruction that computes x apply the mask.
func (s selection) blend(m reg, x, y *ir.Value) reg {
	t := x.Type
	in, maskable := s.maskableRow(x)
	switch {
	case maskable && codegen.IsZero(y):
		in = s.Operands(in, x.Args...)
	case maskable && len(x.Args) == 2 && (x.Args[0] == y || x.Args[1] == y && x.Op.IsCommutative()):
		operand := x.Args[1]
		if operand == y {
			operand = x.Args[0]
		}
		in.Tie, in.Fold = first, second
		in = s.Operands(in, y, operand)
	case codegen.IsZero(y) && t.IsVector():
		in = s.Operands(row(vcopy, t, 0), x)
	default:
		if in = row(vblendm, t, 0); !t.IsVector() {
			in.Fold = 0 // it would read 16 bytes
		}
		in = s.Operands(in, y, x)
	}
	in.Src[2] = m
	return s.Emit(t, in)
}

// maskableRow returns the one instruction that computes the vector v, if there is one and v can be absorbed.
func (s selection) maskableRow(v *ir.Value) (inst, bool) {
	t := v.Type
	if !t.IsVector() || !s.Absorbs(v, v.Op) {
		return inst{}, false
	}
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMin, ir.OpMax, ir.OpAnd, ir.OpOr, ir.OpXor:
		if t.IsInt() {
			return row(byWidth(t, vectorRows[v.Op].d, vectorRows[v.Op].q), t, 0), true
		}
	}
	if t.IsFloat() && int(v.Op) < len(floatRows) && floatRows[v.Op].vector != 0 {
		return row(floatRows[v.Op].vector, t, floatRows[v.Op].imm), true
	}
	return inst{}, false
}

// numbers returns the mask of the lanes of x that are not NaN, or none if that is all of them.
func (s selection) numbers(x *ir.Value) reg {
	if !codegen.HazardsOf(x).NaN {
		return none
	}
	return s.Emit(kmask, with(row(vcmp, x.Type, predicateOrdered), s.Reg(x), s.Reg(x)))
}

// truncateMasked converts floats to integers of the same width. It repairs the least integer that the processor
// gives for NaN and every overflow.
func (s selection) truncateMasked(to ir.Type, x *ir.Value) reg {
	from, bits := x.Type, to.Bits()
	r := s.combine(byWidth(to, vcvttps2dq, vcvttpd2qq), to, 0, s.Reg(x), none, s.numbers(x))
	if !codegen.HazardsOf(x).Overflow {
		return r
	}
	limit := s.Const(from, ir.FloatBits(from, math.Ldexp(1, bits-1)))
	overflows := s.Emit(kmask, with(row(vcmp, from, predicateGreaterOrEqual), s.Reg(x), limit))
	return s.combine(vblendm, to, 0, r, s.Const(to, 1<<(bits-1)-1), overflows)
}
