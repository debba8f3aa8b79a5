package lower

import (
	"errors"
	"fmt"
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// bounds is first..step..last.
type bounds struct{ first, step, last number }

func (r bounds) areInts() bool {
	return r.first.Elem == array.Int32 && r.step.Elem == array.Int32 && r.last.Elem == array.Int32
}

func (l *lowerer) rangeBounds(r *syntax.Range) bounds {
	given := []symbol{l.value(r.First), l.int(1), nil}
	if r.Step != nil {
		given[1] = l.value(r.Step)
	}
	given[2] = l.value(r.Last)
	numbers := mapped(given, func(s symbol) number {
		problem := func(fill *blanks) error {
			return fmt.Errorf("a range is made of real numbers, but got %s", fill.describe(s))
		}
		n := l.requireNumber(s, problem)
		l.require(l.b.Bool(!n.Elem.IsComplex()), problem)
		if l.wantConstant(n.Re); n.Elem.IsInteger() {
			narrow := l.cast(n, array.Int32)
			l.require(l.b.Eq(l.b.Convert(n.Re.Type, narrow.Re), n.Re), func(fill *blanks) error { return value.BeyondRange(fill.value(n)) })
			return narrow
		}
		return n
	})
	return bounds{numbers[0], numbers[1], numbers[2]}
}

// progression counts the elements of a range, as value.NewRange does. The count stops at the limit of an
// int, and endless says whether it had to.
func (l *lowerer) progression(r bounds) (steps *progression, endless *ir.Value) {
	b := l.b
	l.require(numeric.Truth(b, r.step), func(*blanks) error { return errors.New("the step of a range is 0") })
	steps = &progression{first: r.first, step: r.step}
	if r.first.Elem != array.Int32 || r.step.Elem != array.Int32 {
		steps.first, steps.step = l.cast(r.first, l.Scalar), l.cast(r.step, l.Scalar)
	}
	if steps.count = l.wholeCount(r); steps.count != nil {
		return steps, nil
	}
	wide := func(n number) *ir.Value { return b.Convert(ir.F64, n.Re) }
	float := func(x float64) *ir.Value { return b.Float(ir.F64, x) }
	first, step, last := wide(r.first), wide(r.step), wide(r.last)
	quotient := b.Div(b.Sub(last, first), step)
	if r.step.Elem.IsFloat() {
		epsilon := 0x1p-22
		if l.Scalar == array.Float64 {
			epsilon = 0x1p-51
		}
		slack := b.Min(float(0.25), b.Div(b.Mul(float(epsilon), b.Max(b.Abs(first), b.Abs(last))), b.Abs(step)))
		quotient = b.Select(b.Ne(step, b.Trunc(step)), b.Add(quotient, slack), quotient)
	}
	if steps.first.Elem == array.Int32 && r.last.Elem.IsFloat() {
		isFar := b.And(b.Lt(float(1<<31), b.Abs(last)), b.Lt(b.Abs(last), float(math.Inf(1))))
		wraps := b.And(b.Lt(b.Int(1), b.Abs(r.step.Re)), b.And(b.Ge(quotient, float(0)), isFar))
		l.require(b.Not(wraps), func(fill *blanks) error { return value.BeyondRange(fill.value(r.last)) })
	}
	count := b.AddInt(b.Convert(ir.I32, b.Min(b.Max(quotient, float(0)), float(math.MaxInt32-1))), 1)
	steps.count = b.Select(b.Ge(quotient, float(0)), count, b.Int(0))
	return steps, b.Ge(quotient, float(math.MaxInt32))
}

// wholeCount counts a range of whole numbers in int arithmetic, or returns nil if that could go wrong.
func (l *lowerer) wholeCount(r bounds) *ir.Value {
	b := l.b
	first, step, last := l.whole(r.first), l.whole(r.step), l.whole(r.last)
	if first == nil || step == nil || last == nil || step.Range.Min <= 0 && step.Range.Max >= 0 {
		return nil
	}
	if step.Range.Max < 0 {
		first, step, last = last, b.Neg(step), first
	}
	const limit = 1 << 29
	span := b.Sub(last, first)
	bounded := func(n *ir.Value) bool { return n.Range.Within(-limit, limit) }
	if !bounded(step) || !bounded(span) && !l.assumeWithin(limit, first, last) {
		return nil
	}
	count := b.Div(b.Add(span, step), step)
	if positive, known := l.decide(b.Lt(b.Int(0), count)); known && positive {
		return count
	}
	return b.Max(count, b.Int(0))
}

func (l *lowerer) assumeWithin(limit int, values ...*ir.Value) bool {
	for _, v := range values {
		if within, known := l.decide(l.b.And(l.b.Le(l.b.Int(-limit), v), l.b.Le(v, l.b.Int(limit)))); !known || !within {
			return false
		}
	}
	return true
}

// whole returns the int that a number is certain to equal, or nil.
func (l *lowerer) whole(n number) *ir.Value {
	if n.Elem == array.Int32 {
		return n.Re
	}
	if !n.Elem.IsFloat() || n.Re.IsConst() && (n.Re.Float() != math.Trunc(n.Re.Float()) || math.Abs(n.Re.Float()) > maxCommonSize) {
		return nil
	}
	// The builder sees through float arithmetic where it is exact, but it also drops a truncation.
	if converted := l.b.Convert(ir.I32, n.Re); converted.Op != ir.OpConvert && n.Re.Op != ir.OpTrunc && n.Re.Op != ir.OpSelect {
		return converted
	}
	return nil
}

func (l *lowerer) stepAt(steps *progression, k *ir.Value) number {
	b := l.b
	return numeric.Real(b.Add(steps.first.Re, b.Mul(b.Convert(steps.step.Re.Type, k), steps.step.Re)))
}

func (l *lowerer) intOf(n *ir.Value) number { return numeric.Real(n) }
