package numeric

import (
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// Distribution gives random scalars. Each depends only on a seed and a counter, so not on who computes it.
type Distribution struct {
	// Build emits the number for the i32 StreamOf a seed, and an i32 counter.
	Build func(b *ir.Builder, t ir.Type, stream, counter *ir.Value) *ir.Value

	cache [2]atomic.Pointer[evaluator] // by precision
}

// The distributions of `rand` and `randn`.
var (
	Uniform = &Distribution{Build: kernel.Uniform}
	Normal  = &Distribution{Build: kernel.Normal}
)

// StreamOf folds a seed into an `int`.
func StreamOf(seed uint64) Number { return Int(int(seed ^ seed>>32)) }

// Draw returns one number.
func (d *Distribution) Draw(scalar array.Elem, seed uint64, counter uint32) Number {
	n, _ := d.evaluator(scalar).call(StreamOf(seed), Int(int(counter))) // it has no check that could fail
	return n
}

// Fill sets the elements of an array of scalars to the numbers for consecutive counters.
func (d *Distribution) Fill(a *array.Array, seed uint64, counter uint32) {
	_ = d.evaluator(a.Elem()).fill(a, func(first int, args kernel.Columns) { // it has no check that could fail
		for lane := range args[0] {
			args[0][lane], args[1][lane] = StreamOf(seed).Re, Int(int(counter)+first+lane).Re
		}
	})
}

func (d *Distribution) evaluator(scalar array.Elem) *evaluator {
	slot := &d.cache[scalar-array.Float32]
	if slot.Load() == nil {
		slot.Store(newEvaluator([]array.Elem{array.Int32, array.Int32}, func(b *ir.Builder, x []Term) (Term, error) {
			return Real(d.Build(b, ir.ValueOf(scalar), x[0].Re, x[1].Re)), nil
		}))
	}
	return slot.Load()
}
