package numeric

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// Distribution gives random scalars. Each depends only on a seed and a counter, so not on who computes it.
type Distribution struct {
	// Build emits the number for the i32 StreamOf a seed, and an i32 counter.
	Build func(b *ir.Builder, t ir.Type, stream, counter *ir.Value) *ir.Value

	funcs [2]Func // by precision
}

// The distributions of `rand` and `randn`.
var (
	Uniform = newDistribution("rand", kernel.Uniform)
	Normal  = newDistribution("randn", kernel.Normal)
)

func newDistribution(name string, build func(b *ir.Builder, t ir.Type, stream, counter *ir.Value) *ir.Value) *Distribution {
	d := &Distribution{Build: build}
	for _, scalar := range []array.Elem{array.Float32, array.Float64} {
		*d.Func(scalar) = Func{Name: name, Params: "stream, counter", domain: integers, build: func(b *ir.Builder, x []Term) Term {
			return Real(build(b, ir.ValueOf(scalar), x[0].Re, x[1].Re))
		}}
	}
	return d
}

// Func returns Build as a function of two ints that gives the type scalar.
func (d *Distribution) Func(scalar array.Elem) *Func { return &d.funcs[scalar-array.Float32] }

// StreamOf folds a seed into an `int`.
func StreamOf(seed uint64) Number { return Int(int(seed ^ seed>>32)) }
