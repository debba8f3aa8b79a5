package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// counts stands in, during one call of a kernel, for a small array of floats to which it only adds a constant, as a
// histogram's does. An integer in memory takes one instruction to increase, and is ready again sooner.
type counts struct {
	sum, step *ir.Value // an old atomic, and its constant
	view      *ir.Value
}

// openCounts emits the counts for those summed buffers that can have them.
func (s *launchSite) openCounts(r *ir.Rewriter) (all []counts) {
	const mostCounts = 1024
	for _, buffer := range s.summed {
		sums := s.accessesOf(buffer)
		op, step := opt.AtomicOperand(sums[0])
		differs := func(v *ir.Value) bool {
			ownOp, ownStep := opt.AtomicOperand(v)
			return ownOp != op || ownStep != step
		}
		extents := r.MapAll(sums[0].View().Extents())
		if op != ir.OpAdd || !step.IsConst() || !step.Type.IsFloat() || slices.ContainsFunc(sums, differs) ||
			!r.Product(extents).Range.Within(0, mostCounts) {
			continue
		}
		if table := r.Alloc(array.Int64, true, extents...); r.Reachable() {
			all = append(all, counts{sums[0], step, r.View(table, extents...)})
		}
	}
	return all
}

// increase emits an old atomic.
func (c counts) increase(r *ir.Rewriter, sum *ir.Value) {
	place := r.MapPlace(sum)
	place.View = c.view
	r.AtomicAs(ir.Exclusive, place, func(old *ir.Value) *ir.Value { return r.AddInt(old, 1) })
}

// close adds what has been counted to the array, by means of a function that emits an atomic like an old one.
func (c counts) close(r *ir.Rewriter, update func(like *ir.Value, place ir.Place, update func(old *ir.Value) *ir.Value) []*ir.Value) {
	size := r.Product(c.view.Extents())
	r.Each(size, ir.Serial, func(k *ir.Value) {
		count := r.Load(r.At(r.View(c.view.Args[0], size), ir.Inside, k))
		r.When(r.Ne(count, r.Zero(ir.I64)), func() {
			total := r.Mul(r.Convert(c.step.Type, r.Pin(count)), r.Const(c.step.Type, ir.Bits(c.step.Int)))
			update(c.sum, r.At(r.View(r.Map(c.sum.Buffer()), size), ir.Inside, k), func(old *ir.Value) *ir.Value { return r.Add(old, total) })
		})
	})
}
