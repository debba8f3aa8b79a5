package amd64

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// comparisons has the conditions of an integer comparison, also with its operands exchanged, and the
// predicates of the same comparison of lanes.
var comparisons = [...]struct {
	cond, exchanged                               codegen.Cond
	predicate, exchangedFloats, exchangedIntegers int64
}{
	ir.OpEq:     {equal, equal, 0, 0, 0},
	ir.OpNe:     {notEqual, notEqual, 4, 4, 4},
	ir.OpLt:     {less, greater, 1, 14, 6},
	ir.OpLe:     {lessOrEqual, greaterOrEqual, 2, predicateGreaterOrEqual, 5},
	ir.OpWithin: {cond: below, exchanged: above, predicate: 1, exchangedIntegers: 6},
}

// Predicates of vcmp.
const (
	predicateOrdered        = 7
	predicateGreaterOrEqual = 13
	predicateNegation       = 4 // the bit that gives the opposite, for vpcmp too
)

// Compare implements codegen.Target.
func (t Target) Compare(s *codegen.Selector, v *ir.Value) codegen.Cond {
	return selection{s, t}.compare(v)
}

// Test implements codegen.Target.
func (Target) Test(s *codegen.Selector, truth reg) codegen.Cond {
	if !setsZeroFlag(s, truth) {
		s.EmitFlags(with(row(cmpImm, ir.Bool, 0), truth))
	}
	return notEqual
}

func (s selection) flags(op opcode, t ir.Type, imm int64, args ...*ir.Value) {
	s.EmitFlags(s.Operands(row(op, t, imm), args...))
}

func (s selection) compare(v *ir.Value) codegen.Cond {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch {
	case v.Op == ir.OpAny || v.Op == ir.OpAll:
		return s.testLanes(v.Op == ir.OpAll, x)
	case !x.Type.IsFloat():
		return s.compareIntegers(v.Op, x, y)
	case v.Op != ir.OpEq && v.Op != ir.OpNe:
	case s.AVX512: // for equality the flags would need two tests, because of NaN
		m := s.Emit(kmask, s.laneComparison(v))
		s.EmitFlags(with(row(kortest, kmask, 0), m, m))
		return notEqual
	default:
		return s.Test(s.Selector, s.combine(vmovToGeneral, ir.I32, 0, s.floatMask(v)))
	}
	s.flags(vucomis, x.Type, 0, y, x) // NaN counts as below
	if v.Op == ir.OpLt {
		return above
	}
	return aboveOrEqual
}

func (s selection) compareIntegers(op ir.Op, x, y *ir.Value) codegen.Cond {
	t, cond := x.Type, comparisons[op].cond
	if x.IsConst() {
		x, y, cond = y, x, comparisons[op].exchanged
	}
	n, ok := immediate(y)
	switch {
	case !ok:
		s.EmitFlags(s.Operands(inst{Op: cmp, Size: codegen.SizeOf(t), Fold: either}, x, y))
	case n == 0 && (op == ir.OpEq || op == ir.OpNe) && !s.Absorbs(x, ir.OpAnd) && setsZeroFlag(s.Selector, s.Reg(x)):
	case n == int64(uint8(n)) && s.AbsorbsByte(x):
		s.EmitFlags(inst{Op: cmpByteImm, Mem: s.Address(x), Imm: n})
		return unsigned(cond)
	case n != 0 || !s.Absorbs(x, ir.OpAnd):
		s.flags(cmpImm, t, n, x)
	default:
		if mask, ok := immediate(x.Args[1]); ok {
			s.flags(testImm, t, mask, x.Args[0])
		} else {
			s.flags(test, t, 0, x.Args...)
		}
	}
	return cond
}

// unsigned returns the condition that compares natural numbers as cond compares signed ones.
func unsigned(cond codegen.Cond) codegen.Cond {
	switch cond &^ 1 {
	case less:
		return below | cond&1
	case lessOrEqual:
		return belowOrEqual | cond&1
	default:
		return cond
	}
}

// setsZeroFlag reports whether the instruction that has just computed r can be made to test it for zero, and if so
// makes it.
func setsZeroFlag(s *codegen.Selector, r reg) bool {
	in := s.Latest(r)
	switch {
	case in == nil:
		return false
	case in.Op == addImm && in.Src[0] != memory:
		in.Op, in.Tie, in.Fold = addToImm, first, 0
	case !slices.Contains([]opcode{sub, and, or, xor, andImm, orImm, xorImm, andn, blsr}, in.Op):
		return false
	}
	in.Effect = true
	return true
}

// testLanes tests whether all, or else any, lanes of a mask are true. Of its operands x and y, vtestps and
// ktest say "equal" if x & y has no true lane, and "below" if ^x & y has none. Of x | y, kortest says "below" if
// all lanes are true.
func (s selection) testLanes(all bool, mask *ir.Value) codegen.Cond {
	in := row(vtestps, mask.Type, 0)
	if s.AVX512 {
		in = row(ktest, mask.Type, 0)
	}
	if !all && s.Absorbs(mask, ir.OpAnd) && !s.isMaskedComparison(mask) {
		x, y, inverted := s.conjuncts(mask)
		s.EmitFlags(with(in, x, y))
		if inverted {
			return below.Not()
		}
		return notEqual
	}
	m, inverted := s.mask(mask)
	against, cond := m, equal // none is true
	if all != inverted {
		cond = below // none is false
		if s.AVX512 {
			in.Op = kortest
		} else {
			against = s.ones()
		}
	}
	s.EmitFlags(with(in, m, against))
	if !all {
		return cond.Not()
	}
	return cond
}

func (s selection) ones() reg { return s.Const(s.whole(), math.MaxUint64) }

// conjuncts writes the `and` of two vectors as x & y, or if inverted as ^x & y.
func (s selection) conjuncts(v *ir.Value) (x, y reg, inverted bool) {
	for k, arg := range v.Args {
		if s.inverts(arg) {
			x, inverted = s.mask(arg)
			return x, s.Reg(v.Args[1-k]), inverted
		}
	}
	return s.Reg(v.Args[0]), s.Reg(v.Args[1]), false
}

func (s selection) absorbsComparison(v *ir.Value) bool {
	return v.Op.IsComparison() && s.Absorbs(v, v.Op)
}

// inverts reports whether the complement of a vector costs less than the vector.
func (s selection) inverts(v *ir.Value) bool {
	return v.Op == ir.OpNot || !s.AVX512 && s.absorbsComparison(v) && v.Args[0].Type.IsInt() && v.Op != ir.OpEq && v.Op != ir.OpLt
}

// mask returns a register that holds a vector, or its complement if that is cheaper.
func (s selection) mask(v *ir.Value) (m reg, inverted bool) {
	switch {
	case !s.inverts(v):
		return s.Reg(v), false
	case v.Op == ir.OpNot:
		m, inverted = s.mask(v.Args[0])
		return m, !inverted
	default:
		return s.integerMask(v)
	}
}

// plainMask selects a comparison of vectors.
func (s selection) plainMask(v *ir.Value) reg {
	if v.Args[0].Type.IsFloat() {
		return s.floatMask(v)
	}
	m, inverted := s.integerMask(v)
	if inverted {
		return s.combine(vpxor, ymm, 0, m, s.ones())
	}
	return m
}

// floatMask compares floats or vectors of them, and gives a mask.
func (s selection) floatMask(v *ir.Value) reg {
	if s.AVX512 {
		return s.Emit(kmask, s.laneComparison(v))
	}
	return s.Emit(v.Args[0].Type, s.laneComparison(v))
}

// laneComparison returns the instruction that compares under a predicate, which for integers takes AVX-512. The
// operand that is likelier to be in memory comes second.
func (s selection) laneComparison(v *ir.Value) inst {
	x, y, predicates := v.Args[0], v.Args[1], comparisons[v.Op]
	op, predicate, exchanged := vcmp, predicates.predicate, predicates.exchangedFloats
	if x.Type.IsInt() {
		if op, exchanged = vpcmp, predicates.exchangedIntegers; v.Op == ir.OpWithin {
			op = vpcmpu
		}
	}
	if x.IsConst() || s.AbsorbsRead(x) && !y.IsConst() {
		x, y, predicate = y, x, exchanged
	}
	return s.Operands(row(op, x.Type, predicate), x, y)
}

// integerMask compares vectors of integers by the only two comparisons that there are.
func (s selection) integerMask(v *ir.Value) (m reg, inverted bool) {
	x, y := v.Args[0], v.Args[1]
	t := x.Type
	equals, exceeds := byWidth(t, vpcmpeqd, vpcmpeqq), byWidth(t, vpcmpgtd, vpcmpgtq)
	switch v.Op {
	case ir.OpEq, ir.OpNe:
		return s.apply(equals, t, 0, x, y), v.Op == ir.OpNe
	case ir.OpLt:
		return s.apply(exceeds, t, 0, y, x), false
	case ir.OpLe:
		switch {
		case y.IsConst() && y.Int < math.MaxInt32:
			return s.combine(exceeds, t, 0, s.Const(t, ir.Bits(y.Int+1)), s.Reg(x)), false
		case x.IsConst() && x.Int > math.MinInt32:
			return s.combine(exceeds, t, 0, s.Reg(y), s.Const(t, ir.Bits(x.Int-1))), false
		}
		return s.apply(exceeds, t, 0, x, y), true
	default:
		return s.combine(vpcmpeqd, t, 0, s.combine(vpmaxud, t, 0, s.Reg(x), s.Reg(y)), s.Reg(x)), true
	}
}

// choice selects an OpSelect.
func (s selection) choice(v *ir.Value) reg {
	t, condition, x, y := v.Type, v.Args[0], v.Args[1], v.Args[2]
	if !t.IsVector() && !t.IsFloat() {
		switch {
		case x.IsInt(1) && y.IsInt(0):
			return s.Reg(condition)
		case x.IsInt(0) && y.IsInt(1):
			return s.truth(s.Condition(condition).Not())
		}
		return s.conditionalMove(s.Condition(condition), t, s.Reg(x), s.Reg(y))
	}
	if number := condition.Args; !t.IsVector() && condition.Op == ir.OpNe && number[0] == number[1] && number[0].Type == t {
		// NaN is rare, and a branch keeps the test off the path of the other values.
		in := inst{Op: chooseForNaN, Size: codegen.SizeOf(t), Cond: formatOf(t), Tie: first}
		return s.Emit(t, s.Operands(in, y, x, number[0]))
	}
	m, inverted := s.selectionMask(condition, t)
	if inverted {
		x, y = y, x
	}
	if s.AVX512 {
		return s.blend(m, x, y)
	}
	keep, drop, blend := row(vand, t, 0), row(vandn, t, 0), row(vblendvps, t, 0)
	switch {
	case t.IsInt():
		keep.Op, drop.Op, blend.Op = vpand, vpandn, vpblendvb
	case !t.IsVector(): // these would read 16 bytes
		keep.Fold, drop.Fold, blend.Fold = 0, 0, 0
	}
	switch {
	case codegen.IsZero(y):
		return s.Emit(t, with(keep, m, s.Reg(x)))
	case codegen.IsZero(x):
		return s.Emit(t, with(drop, m, s.Reg(y)))
	case s.Increments(x, y): // a true lane is -1
		return s.combine(byWidth(t, vpsubd, vpsubq), t, 0, s.Reg(y), m)
	}
	blend = s.Operands(blend, y, x)
	blend.Src[2] = m
	return s.Emit(t, blend)
}

// selectionMask returns a condition, or its complement, as a mask for a value of type t.
func (s selection) selectionMask(condition *ir.Value, t ir.Type) (m reg, inverted bool) {
	switch {
	case condition.Type.IsVector():
		return s.mask(condition)
	case s.Recomputes(condition) && condition.Args[0].Type == t && !t.IsVector():
		return s.floatMask(condition), false
	default:
		return s.spread(condition, t), false
	}
}

// spread returns a Bool in every bit of a mask, as far as a value of type t needs it.
func (s selection) spread(truth *ir.Value, t ir.Type) reg {
	bits := s.EmitShared(ir.I64, with(row(neg, ir.I64, 0), s.Reg(truth)))
	if s.AVX512 {
		return s.EmitShared(kmask, with(row(kmovToMask, kmask, 0), bits))
	}
	low := s.EmitShared(ir.F64, with(row(vmovToVector, ir.I64, 0), bits))
	if !t.IsVector() {
		return low
	}
	return s.EmitShared(ymm, with(row(vbroadcastsd, ymm, 0), low))
}
