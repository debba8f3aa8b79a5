package matmul

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// MostPoints bounds Filter.Points. Rounding errors grow quickly with it; here they stay within about ten times those of
// the plain sums.
const MostPoints = 6

// Filter is Toom and Cook's way to the Outputs sums y[i] = Σ x[i+j]·w[j], over j below Taps. It evaluates x and w at
// Points places, multiplies there, and interpolates: that is Points multiplications for Outputs·Taps.
type Filter struct{ Outputs, Taps int }

// Plain is the filter that leaves a product as it is.
var Plain = Filter{1, 1}

// Points returns the number of multiplications, which is also that of the inputs.
func (f Filter) Points() int { return f.Outputs + f.Taps - 1 }

// nodes returns the places of evaluation but the last, which is infinity.
func (f Filter) nodes() []float64 { return []float64{0, 1, -1, 2, -0.5}[:f.Points()-1] }

// EvaluateInputs returns the values of the inputs at all points.
func (f Filter) EvaluateInputs(b *ir.Builder, inputs []*ir.Value) []*ir.Value {
	values := make([]*ir.Value, f.Points())
	for point := range values {
		weights := f.inputWeights(point)
		values[point] = combine(b, inputs, func(k int) float64 { return weights[k] })
	}
	return values
}

// inputWeights returns the coefficients of the polynomial that is zero at all nodes but a point's own.
func (f Filter) inputWeights(point int) []float64 {
	weights := make([]float64, f.Points())
	weights[0] = 1
	for other, node := range f.nodes() {
		if other == point {
			continue
		}
		lower := 0.0
		for k, weight := range weights {
			weights[k], lower = lower-node*weight, weight
		}
	}
	return weights
}

// power returns a point's share in the coefficient with some exponent, of a polynomial with so many.
func (f Filter) power(point, exponent, coefficients int) float64 {
	switch {
	case point < len(f.nodes()):
		return math.Pow(f.nodes()[point], float64(exponent))
	case exponent == coefficients-1:
		return 1
	}
	return 0
}

// evaluate returns the value of the taps at a point.
func (f Filter) evaluate(b *ir.Builder, taps []*ir.Value, point int) *ir.Value {
	scale := 1.0
	for other, node := range f.nodes() {
		if other != point && point < len(f.nodes()) {
			scale /= f.nodes()[point] - node
		}
	}
	return combine(b, taps, func(j int) float64 { return scale * f.power(point, j, f.Taps) })
}

// interpolate returns the outputs, given the products at the points.
func (f Filter) interpolate(b *ir.Builder, products []*ir.Value) []*ir.Value {
	outputs := make([]*ir.Value, f.Outputs)
	for i := range outputs {
		outputs[i] = combine(b, products, func(point int) float64 { return f.power(point, i, f.Outputs) })
	}
	return outputs
}

// combine returns a sum of multiples, not all of them zero.
func combine(b *ir.Builder, values []*ir.Value, weight func(k int) float64) (sum *ir.Value) {
	for k, x := range values {
		w := weight(k)
		if w != 1 {
			x = b.Mul(x, b.Float(x.Type, w))
		}
		switch {
		case w == 0:
		case sum == nil:
			sum = x
		case w == -1:
			sum = b.Sub(sum, values[k])
		default:
			sum = b.Add(sum, x)
		}
	}
	return sum
}
