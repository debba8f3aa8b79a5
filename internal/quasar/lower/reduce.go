package lower

import (
	"fmt"
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// fold combines the elements of an array, each first passed through prepare.
func (l *lowerer) fold(t tensor, start number, fn *numeric.Func, prepare func(number) number) number {
	t = l.current(t)
	if v, ok := t.(*small); ok {
		return l.foldNumbers(append([]number{start}, mapped(v.items, prepare)...), fn)
	}
	running := l.newRunning(start)
	l.eachElement(t.header().extents, []tensor{t}, func(p *position) { running.combine(fn, prepare(l.element(t, p))) })
	return running.get()
}

// foldNumbers combines a few numbers in order, and more of them half by half, which shortens the wait for the result.
func (l *lowerer) foldNumbers(numbers []number, fn *numeric.Func) number {
	cut := len(numbers) - 1
	if cut == 0 {
		return numbers[0]
	} else if cut > maxFixedExtent {
		cut /= 2
	}
	return l.build(fn, l.foldNumbers(numbers[:cut], fn), l.foldNumbers(numbers[cut:], fn))
}

// running is a number that loops update.
type running struct {
	l         *lowerer
	elem      array.Elem
	variables []*ir.Value
}

func (l *lowerer) newRunning(start number) running {
	r := running{l, start.Elem, mapped(start.Parts(), func(part *ir.Value) *ir.Value { return l.b.Var(part.Type) })}
	r.set(start)
	return r
}

func (r running) set(n number) {
	for i, part := range n.Parts() {
		r.l.b.Set(r.variables[i], part)
	}
}

func (r running) get() number { return numeric.TermOf(r.elem, mapped(r.variables, r.l.b.Get)...) }

// combine updates the number with another, and returns it.
func (r running) combine(fn *numeric.Func, n number) number {
	n = r.l.build(fn, r.get(), n)
	r.set(n)
	return n
}

// accumulator returns the type that elements of an array are combined in by a function, and the type of the result. Short
// vectors of device code stay in the program's precision, and so do the few terms of a window that a loop sums.
func (l *lowerer) accumulator(fn *numeric.Func, t tensor, elem array.Elem) (wide, result array.Elem) {
	if elem == array.Int32 {
		return elem, elem
	}
	wide, result = array.Float64, l.Scalar
	count, fitsScalar := l.count(t.header().extents), elem.Part() == l.Scalar || elem.Size() < array.Int32.Size()
	if isSmall(t) && l.isDevice() || fn == numeric.Add && l.loops > 0 && fitsScalar && count.IsConst() && count.Int <= maxTinyLength {
		wide = l.Scalar
	}
	if elem.IsComplex() {
		return value.ComplexOf(wide), value.ComplexOf(result)
	}
	return wide, result
}

// numericArgument returns the argument of a reduction as an array.
func (l *lowerer) numericArgument(name string, s symbol) tensor {
	switch s := s.(type) {
	case number:
		return l.vector(s.Elem, []number{s})
	case tensor:
		return s
	}
	l.refuse("it calls %s on %s", name, l.formOf(s))
	return nil
}

// accumulate implements sum, prod and mean.
func (l *lowerer) accumulate(name string, args []symbol) symbol {
	if len(args) > 1 {
		return l.callLibrary(builtin.AlongDimension(name), args...)
	}
	t := l.numericArgument(name, args[0])
	elem, fn, start := t.header().elem, numeric.Add, 0
	if name == "prod" {
		fn, start = numeric.Mul, 1
	} else if name == "mean" && elem == array.Int32 {
		elem = l.Scalar
	}
	wide, result := l.accumulator(fn, t, elem)
	total := l.fold(t, l.cast(l.int(start), wide), fn, func(n number) number { return l.cast(n, wide) })
	if name == "mean" {
		count := l.b.Convert(total.Re.Type, l.count(t.header().extents))
		total = numeric.TermOf(wide, mapped(total.Parts(), func(part *ir.Value) *ir.Value { return l.b.Div(part, count) })...)
	}
	return l.cast(total, result)
}

func (l *lowerer) dotProduct(name string, args []symbol) symbol {
	x, y := l.current(l.numericArgument(name, args[0])), l.numericArgument(name, args[1])
	p, q := x.header(), y.header()
	l.require(l.b.Eq(l.count(p.extents), l.count(q.extents)), func(fill *blanks) error {
		return fmt.Errorf("dotprod: %s and %s differ in length", fill.describe(args[0]), fill.describe(args[1]))
	})
	elem := numeric.Widest(p.elem, q.elem)
	if elem == array.Int32 && (p.elem != elem || q.elem != elem) {
		elem = l.Scalar
	}
	r := l.reshaping(y, p.extents)
	other := r.element
	result := elem
	if elem.IsComplex() {
		result = value.ComplexOf(l.Scalar)
	} else if elem != array.Int32 {
		result = l.Scalar
	}
	r.operands, r.flat = append(r.operands, x), r.flat && isFlat(x)
	r.element = func(at *position) number {
		return l.build(numeric.Mul, l.cast(l.element(x, at), result), l.cast(other(at), result))
	}
	products := l.compute(arrayHeader{elem: result, extents: p.extents}, r)
	return l.accumulate("sum", []symbol{products})
}

// extreme implements min and max of one array.
func (l *lowerer) extreme(name string, args []symbol) symbol {
	t := l.numericArgument(name, args[0])
	elem := numeric.ValueElem(t.header().elem)
	if elem.IsComplex() {
		l.refuse("it calls %s on complex numbers", name)
	}
	l.require(l.b.Ne(l.count(t.header().extents), l.b.Int(0)), func(*blanks) error { return fmt.Errorf("%s: the array is empty", name) })
	start, most := numeric.Limits(elem)
	if elem.IsFloat() {
		start = numeric.Float(elem, math.NaN()) // which min and max skip
	} else if name == "min" {
		start = most
	}
	return l.fold(t, numeric.Const(l.b, start), numeric.Lookup(name), func(n number) number { return n })
}

func (l *lowerer) truthOf(n number) number { return numeric.FromBool(l.b, numeric.Truth(l.b, n)) }

func (l *lowerer) allOf(t tensor) number { return l.fold(t, l.int(1), numeric.BitAnd, l.truthOf) }

func (l *lowerer) anyOf(t tensor) number { return l.fold(t, l.int(0), numeric.BitOr, l.truthOf) }
