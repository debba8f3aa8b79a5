package value

import (
	"errors"
	"fmt"
	"math"

	"github.com/blazar-lang/blazar/internal/array"
)

// Range is the numbers First + k*Step for k below Count. First and Step are both int or both scalar.
type Range struct {
	First, Step Value
	Count       int
}

// maxRangeCount stands in for the count of a range that a loop will never finish, such as 0..1/0.
const maxRangeCount = 1 << 62

// NewRange evaluates first..step..last.
func NewRange(first, step, last Value, scalar array.Elem) (Range, error) {
	for _, bound := range []*Value{&first, &step, &last} {
		n, ok := bound.AsNumber()
		if !ok || n.Elem().IsComplex() {
			return Range{}, fmt.Errorf("a range is made of real numbers, but got %s", Describe(*bound))
		}
		if *bound = n; n.Elem().IsInteger() {
			if *bound = Cast(n, array.Int32); bound.Float() != n.Float() {
				return Range{}, BeyondRange(n)
			}
		}
	}
	a, s, b := first.Float(), step.Float(), last.Float()
	if s == 0 {
		return Range{}, errors.New("the step of a range is 0")
	}
	steps := (b - a) / s
	if s != math.Trunc(s) { // allow for the rounding of the three numbers
		epsilon := 0x1p-22
		if scalar == array.Float64 {
			epsilon = 0x1p-51
		}
		steps += min(0.25, epsilon*max(math.Abs(a), math.Abs(b))/math.Abs(s))
	}
	r := Range{First: first, Step: step}
	if steps >= 0 {
		r.Count = int(min(steps, maxRangeCount)) + 1
	}
	if !first.IsInt() || !step.IsInt() {
		r.First, r.Step = Cast(first, scalar), Cast(step, scalar)
	} else if r.Count > 0 && math.Abs(s) > 1 && math.Abs(b) > 1<<31 && !math.IsInf(b, 0) {
		return Range{}, BeyondRange(last)
	}
	return r, nil
}

// BeyondRange is the error for a bound that a range of ints cannot reach.
func BeyondRange(bound Value) error {
	return fmt.Errorf("a range counts in 32 bits, which do not hold %s; count the parts, or use while", bound)
}

// At returns element k.
func (r Range) At(k int) Value {
	if r.First.IsInt() {
		return Int(r.First.Int() + k*r.Step.Int())
	}
	elem := r.First.Elem()
	offset := Scalar(elem, float64(Scalar(elem, float64(k)).Float()*r.Step.Float()))
	return Scalar(elem, r.First.Float()+offset.Float())
}
