package builtin

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func reductionRows() []row {
	return []row{
		{"sum(x: numbers, d?: number)", orAlong(sum), "The sum of all elements, or the sums along dimension d. The total is kept in float64, but compiled code first adds a few terms at a time as scalars, and in a loop up to 128."},
		{"prod(x: numbers, d?: number)", orAlong(product), "The product of all elements, or the products along dimension d."},
		{"mean(x: numbers, d?: number)", orAlong(mean), "The mean of all elements, or the means along dimension d."},
		{"min(x: reals)", extreme(-1), "The least element, skipping NaN."},
		{"max(x: reals)", extreme(1), "The greatest element, skipping NaN."},
		{"any(x: numbers)", anyNonZero, "Whether some element is not zero."},
		{"all(x: numbers)", allNonZero, "Whether no element is zero."},
		{"dotprod(a: numbers, b: numbers)", dotProduct, "The sum of the products of corresponding elements."},
	}
}

// orAlong leaves the form with a dimension to the standard library.
func orAlong(whole func(c call, a *array.Array) value.Value) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		if !c.has(1) {
			return whole(c, c.array(0)), nil
		}
		along, _ := c.Global(AlongDimension(c.name))
		return c.Call(along, c.args...)
	}
}

// inexact rounds a result to cscalar if it came from complex elements, and otherwise to scalar.
func (c call) inexact(z complex128, isComplex bool) value.Value {
	if isComplex {
		return value.Complex(value.ComplexOf(c.Scalar()), z)
	}
	return c.scalar(real(z))
}

// wideSum adds block by block, which keeps the error small for float64 elements too.
func wideSum(a *array.Array) complex128 {
	var even, odd float64
	for _, block := range a.Reals() {
		var blockEven, blockOdd float64
		for ; len(block) >= 2; block = block[2:] {
			blockEven += block[0]
			blockOdd += block[1]
		}
		if len(block) == 1 {
			blockEven += block[0]
		}
		even, odd = even+blockEven, odd+blockOdd
	}
	if a.Elem().IsComplex() {
		return complex(even, odd)
	}
	return complex(even+odd, 0)
}

// sum keeps int elements as an int, which wraps. Other integers give a scalar, since the sum of
// a large 8-bit image does not fit in an int.
func sum(c call, a *array.Array) value.Value {
	if a.Elem() != array.Int32 {
		return c.inexact(wideSum(a), a.Elem().IsComplex())
	}
	total := 0
	for _, n := range array.Read[int32](a) {
		total += int(n)
	}
	return value.Int(total)
}

func mean(c call, a *array.Array) value.Value {
	total, count := wideSum(a), float64(a.Len())
	return c.inexact(complex(real(total)/count, imag(total)/count), a.Elem().IsComplex())
}

func product(c call, a *array.Array) value.Value {
	switch {
	case a.Elem() == array.Int32:
		total := 1
		for _, n := range array.Read[int32](a) {
			total *= int(n)
		}
		return value.Int(total)
	case a.Elem().IsComplex():
		total := 1 + 0i
		for i := range a.Len() {
			total *= value.At(a, i).Complex()
		}
		return c.inexact(total, true)
	}
	total := 1.0
	for _, block := range a.Reals() {
		for _, x := range block {
			total *= x
		}
	}
	return c.scalar(total)
}

// extremePosition finds the first greatest element if sign is 1, and the first least if it is -1.
func (c call) extremePosition(a *array.Array, sign float64) (int, error) {
	if a.Len() == 0 {
		return 0, c.errorf("the array is empty")
	}
	position, best := 0, math.NaN()
	for start, block := range a.Reals() {
		for i, x := range block {
			if x *= sign; !(x <= best) && !math.IsNaN(x) {
				position, best = start+i, x
			}
		}
	}
	return position, nil
}

func extreme(sign float64) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		a := c.array(0)
		position, err := c.extremePosition(a, sign)
		if err != nil {
			return none, err
		}
		return value.At(a, position), nil
	}
}

// eachNonZero calls visit with the position of every element that is not zero.
func eachNonZero(a *array.Array, visit func(position int)) {
	parts := a.Elem().Size() / a.Elem().Part().Size()
	for start, block := range a.Reals() {
		for i := 0; i < len(block); i += parts {
			if block[i] != 0 || block[i+parts-1] != 0 {
				visit((start + i) >> (parts - 1))
			}
		}
	}
}

func countNonZero(a *array.Array) int {
	count := 0
	eachNonZero(a, func(int) { count++ })
	return count
}

func anyNonZero(c call) (value.Value, error) { return value.Bool(countNonZero(c.array(0)) > 0), nil }

func allNonZero(c call) (value.Value, error) {
	return value.Bool(countNonZero(c.array(0)) == c.args[0].Len()), nil
}

func dotProduct(c call) (value.Value, error) {
	a, b := c.array(0), c.array(1)
	switch {
	case a.Len() != b.Len():
		return c.fail("%s and %s differ in length", value.Describe(c.args[0]), value.Describe(c.args[1]))
	case a.Elem() == array.Int32 && b.Elem() == array.Int32:
		total, others := 0, array.Read[int32](b)
		for i, n := range array.Read[int32](a) {
			total += int(n) * int(others[i])
		}
		return value.Int(total), nil
	case a.Elem().IsComplex() || b.Elem().IsComplex():
		var total complex128
		for i := range a.Len() {
			total += value.At(a, i).Complex() * value.At(b, i).Complex()
		}
		return c.inexact(total, true), nil
	}
	var total float64
	var others []float64
	for start, block := range a.Reals() {
		others = append(others[:0], block...)
		b.CopyReals(others, start)
		for i, x := range block {
			total += x * others[i]
		}
	}
	return c.scalar(total), nil
}
