package arm64

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// comparisons has the conditions of a comparison of integers, of floats, and of either with the operands
// exchanged. The rows for vectors take exchanged operands too, and that of "not equal" gives the complement.
var comparisons = [...]struct {
	integer, float, exchanged codegen.Cond
	integerRow, floatRow      opcode
}{
	ir.OpEq:     {equal, equal, equal, vcmeq, vfcmeq},
	ir.OpNe:     {notEqual, notEqual, notEqual, vcmeq, vfcmeq},
	ir.OpLt:     {less, minus, greater, vcmgt, vfcmgt},
	ir.OpLe:     {lessOrEqual, lowerOrSame, greaterOrEqual, vcmge, vfcmge},
	ir.OpWithin: {integer: lower, exchanged: higher, integerRow: vcmhi},
}

// Compare implements codegen.Target.
func (Target) Compare(s *codegen.Selector, v *ir.Value) codegen.Cond { return selection{s}.compare(v) }

// Test implements codegen.Target.
func (Target) Test(s *codegen.Selector, truth reg) codegen.Cond {
	s.EmitFlags(row(subsImm, ir.Bool, 0, truth))
	return notEqual
}

func (s selection) compare(v *ir.Value) codegen.Cond {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch {
	case v.Op == ir.OpAny || v.Op == ir.OpAll:
		return s.testLanes(v.Op == ir.OpAll, x)
	case x.Type.IsFloat():
		return s.compareFloats(v.Op, x, y)
	default:
		return s.compareIntegers(v.Op, x, y)
	}
}

func (s selection) compareFloats(op ir.Op, x, y *ir.Value) codegen.Cond {
	cond := comparisons[op].float
	if x.IsConst() {
		x, y, cond = y, x, comparisons[op].exchanged
	}
	if codegen.IsZero(y) {
		s.EmitFlags(row(fcmpZero, x.Type, 0, s.Reg(x)))
	} else {
		s.EmitFlags(row(fcmp, x.Type, 0, s.Reg(x), s.Reg(y)))
	}
	return cond
}

func (s selection) compareIntegers(op ir.Op, x, y *ir.Value) codegen.Cond {
	cond := comparisons[op].integer
	if x.IsConst() {
		x, y, cond = y, x, comparisons[op].exchanged
	}
	in, ok := s.arithmetic(subsImm, addsImm, x, y)
	switch {
	case !ok:
		in = s.shifting(subs, s.Reg(x), y)
	case y.Int == 0 && op != ir.OpWithin && s.Absorbs(x, ir.OpAnd): // only the carry differs
		in = s.logical(ands, andsImm, x.Args[0], x.Args[1])
	}
	s.EmitFlags(in)
	return cond
}

// testLanes tests whether all, or else any, lanes of a mask are true. Merging pairs of words leaves the
// answer in 64 bits.
func (s selection) testLanes(all bool, mask *ir.Value) codegen.Cond {
	m, inverted := s.mask(mask)
	merge, test, n := vumaxp, subsImm, int64(0) // none is true
	if all != inverted {
		merge, test, n = vuminp, addsImm, 1 // none is false
	}
	s.EmitFlags(row(test, ir.I64, n, s.combine(fmovToGeneral, ir.I64, 0, s.combine(merge, words, 0, m, m))))
	if all {
		return equal
	}
	return notEqual
}

// mask returns a register that holds a vector, or its complement if that is cheaper.
func (s selection) mask(v *ir.Value) (m reg, inverted bool) {
	switch {
	case v.Op == ir.OpNot:
		m, inverted = s.mask(v.Args[0])
		return m, !inverted
	case s.Absorbs(v, ir.OpNe):
		return s.comparisonRow(v), true
	default:
		return s.Reg(v), false
	}
}

func (s selection) comparisonRow(v *ir.Value) reg {
	x, y := v.Args[0], v.Args[1]
	op := comparisons[v.Op].integerRow
	if x.Type.IsFloat() {
		op = comparisons[v.Op].floatRow
	}
	return s.apply(op, v.Type, 0, y, x)
}

// compareLanes selects a comparison of vectors.
func (s selection) compareLanes(v *ir.Value) reg {
	m := s.comparisonRow(v)
	if v.Op == ir.OpNe {
		return s.combine(vnot, v.Type, 0, m)
	}
	return m
}

// choice selects an OpSelect.
func (s selection) choice(v *ir.Value) reg {
	t, condition, x, y := v.Type, v.Args[0], v.Args[1], v.Args[2]
	switch {
	case t.IsVector():
		return s.chooseLanes(t, condition, x, y)
	case t.IsFloat():
		return s.conditionally(fcsel, t, s.Condition(condition), s.Reg(x), s.Reg(y))
	case y.IsInt(1):
		return s.conditionally(csinc, t, s.Condition(condition), s.regOrZero(x), zero)
	case x.IsInt(1):
		return s.conditionally(csinc, t, s.Condition(condition).Not(), s.regOrZero(y), zero)
	default:
		return s.conditionally(csel, t, s.Condition(condition), s.regOrZero(x), s.regOrZero(y))
	}
}

func (s selection) chooseLanes(t ir.Type, condition, x, y *ir.Value) reg {
	var m reg
	var inverted bool
	if !condition.Type.IsVector() {
		m = s.spread(condition)
	} else if m, inverted = s.mask(condition); inverted {
		x, y = y, x
	}
	switch {
	case codegen.IsZero(y):
		return s.combine(vand, t, 0, s.Reg(x), m)
	case codegen.IsZero(x):
		return s.combine(vbic, t, 0, s.Reg(y), m)
	case s.Increments(x, y): // a true lane is -1
		return s.combine(vsub, t, 0, s.Reg(y), m)
	default:
		return s.blend(t, m, s.Reg(x), s.Reg(y))
	}
}

// blend gives the bits of x where m has ones, and those of y elsewhere.
func (s selection) blend(t ir.Type, m, x, y reg) reg {
	const anySource = 0b111
	return s.Emit(t, inst{Op: blend, Tie: anySource, Src: [3]reg{m, x, y}})
}

// spread returns a Bool in every bit of a vector.
func (s selection) spread(truth *ir.Value) reg {
	return s.share(vdupGeneral, words, 0, s.share(sub, ir.I32, 0, zero, s.Reg(truth)))
}
