package check

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// nanState is 0 until there has been a NaN.
type nanState uint8

const (
	// spelledNaN is the state after the program has written one out, as in 0/0, which it may well pass around.
	spelledNaN nanState = iota + 1
	reportedNaN
)

// Passes reports whether an operand holds a NaN that the program has made on purpose.
func (c *Checker) Passes(operand value.Value) bool {
	return c.nan == spelledNaN && firstNaN(operand) >= 0
}

// IsNewNaN reports whether v holds a NaN, while none has been reported.
func (c *Checker) IsNewNaN(v value.Value) bool { return c.nan != reportedNaN && firstNaN(v) >= 0 }

// Result reports the NaN in what an operation has made from operands that Passes is false for. One that is made
// of constants alone gets only a warning.
func (c *Checker) Result(site *Site, v value.Value, ofConstants bool) *source.Diagnostic {
	if !site.isFirst(nanFault) {
		return nil
	}
	if ofConstants {
		c.nan = spelledNaN
		return source.Warningf(site.At, "this is NaN%s, which is taken to be meant", c.where())
	}
	c.nan = reportedNaN
	d := source.Errorf(site.At, "the first NaN%s: this makes it", c.where())
	if !v.IsNumber() {
		d.Message += ", in element " + FormatIndex(v.Shape(), firstNaN(v))
	}
	return d
}

// firstNaN returns its position in a number or an array, or -1.
func firstNaN(v value.Value) int {
	a := v.Array()
	switch {
	case a == nil && v.Elem() >= array.Float32 && (isNaN(v.Float()) || cmplx.IsNaN(v.Complex())):
		return 0
	case a == nil || a.Elem().IsInteger():
		return -1
	}
	part := 0
	if a.Elem().Part() == array.Float32 {
		part = slices.IndexFunc(array.Read[float32](a), isNaN)
	} else {
		part = slices.IndexFunc(array.Read[float64](a), isNaN)
	}
	if part > 0 && a.Elem().IsComplex() {
		return part / 2
	}
	return part
}

func isNaN[T float32 | float64](x T) bool { return math.IsNaN(float64(x)) }
