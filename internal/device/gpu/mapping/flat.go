package mapping

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// flat emits the variant in which a thread runs whole points. It reports false if the variant does not apply.
func (t *thread) flat() bool {
	t.Threads = t.Int(blockThreads)
	var copies []privateCopy
	if t.variant.Private {
		if copies = t.makeCopies(); copies == nil {
			return false
		}
	}
	t.variant.Strides = t.variant.Private || len(t.totals) > 0 || t.from.Body.Find(func(v *ir.Value) bool { return v.Op == ir.OpAlloc && !t.isOwn(v) }) != nil
	in := t.findInterior()
	t.variant.Points, t.variant.Interior = in.points, len(in.limits) > 0
	extents := t.points.extents(t.Rewriter)
	locate := t.layOut(extents)
	t.Rule = t.alone(t.Rewriter)
	t.eachItem(t.Add(t.Mul(t.Block, t.Threads), t.Thread), t.Mul(t.Blocks, t.Threads), func(item *ir.Value) {
		t.Scope(nil, func(done *ir.Value) []*ir.Value {
			if in.points > 1 || t.variant.Interior {
				t.takeInterior(in, func(k int) ([]*ir.Value, *ir.Value) { return locate(item, t.Int(k)) }, extents, done)
			}
			t.Each(t.Int(in.points), ir.Serial, func(k *ir.Value) {
				coordinates, exists := locate(item, k)
				t.When(exists, func() {
					t.point(t.rank(coordinates, extents), func() { t.setAll(t.totals, t.points.run(t.Rewriter, coordinates, t.getAll(t.totals))) })
				})
			})
			return nil
		})
	})
	t.mergeCopies(copies)
	t.storeResults(t.reduce(t.kernel.Reductions, t.getAll(t.totals)))
	return true
}

// layOut counts the items, and returns a function that gives the k-th point of an item, and whether that exists. The
// points of an item lie in consecutive rows, where they share the loads of a stencil, or else a block's length apart.
func (t *thread) layOut(extents []*ir.Value) func(item, k *ir.Value) (coordinates []*ir.Value, exists *ir.Value) {
	order, points := t.points.order(), t.variant.Points
	long := slices.DeleteFunc(slices.Clone(order), func(d int) bool { return opt.MaxTrips(t.points[d]) <= channels })
	if len(long) < 2 || points == 1 {
		decode, all := t.decoder(extents, order), t.Product(extents)
		t.sizes[sizeItems] = t.MulInt(t.CeilDiv(t.sizes[sizePoints], t.wide(int64(blockThreads*points))), blockThreads)
		return func(item, k *ir.Value) ([]*ir.Value, *ir.Value) {
			within := t.And(item, t.Int(blockThreads-1))
			count := t.Add(t.Add(t.MulInt(t.Sub(item, within), points), within), t.MulInt(k, blockThreads))
			return decode(count), t.Lt(count, all)
		}
	}
	rows, bands := long[len(long)-2], slices.Clone(extents)
	bands[rows] = t.CeilDiv(extents[rows], t.Int(points))
	t.sizes[sizeItems] = t.Convert(ir.I64, t.Product(bands))
	decode := t.decoder(bands, order)
	return func(item, k *ir.Value) ([]*ir.Value, *ir.Value) {
		coordinates := decode(item)
		coordinates[rows] = t.Add(t.MulInt(coordinates[rows], points), k)
		return coordinates, t.Lt(coordinates[rows], extents[rows])
	}
}

// privateCopy is a block's own copy of an array that the kernel only sums into. Both are flat views.
type privateCopy struct{ own, common *ir.Value }

// makeCopies sends the sums into arrays such as histograms to shared memory.
func (t *thread) makeCopies() (copies []privateCopy) {
	uses, effects := opt.UseCounts(t.from.Func), opt.EffectsOf(t.from.Body)
	for k, param := range t.from.Body.Params {
		own := slices.DeleteFunc(slices.Clone(effects.Accesses), func(v *ir.Value) bool { return v.Buffer() != param })
		if !t.from.alone[k] || len(own) == 0 || uses[param.ID] != 1 || !t.isFixed(own[0].View()) ||
			slices.ContainsFunc(own, func(v *ir.Value) bool { return opt.MergeOf(v, uses) != ir.OpAdd }) {
			continue
		}
		view := t.Map(own[0].View())
		count, elem := t.Product(view.Extents()), view.Type.Elem
		if elem.IsFloat() && len(own) <= mostCounted && !slices.ContainsFunc(own, func(v *ir.Value) bool { return !t.isCount(v) }) {
			elem = array.Int32
		}
		buffer := t.inShared(elem, t.padded(t.MulInt(t.Convert(ir.I64, count), elem.Size())))
		t.sizes[sizeWidth] = t.Add(t.sizes[sizeWidth], t.Convert(ir.I64, count))
		t.Bind(own[0].View(), t.View(buffer, view.Extents()...))
		copies = append(copies, privateCopy{t.View(buffer, count), t.View(t.Map(param), count)})
		t.clearTogether(t.View(buffer, count))
	}
	return copies
}

// mostCounted keeps the counts of a block, which has a small share of the points, within an i32.
const mostCounted = 16

// isCount reports whether an atomic adds one, at most once for each point. Shared memory adds only integers natively.
func (t *thread) isCount(v *ir.Value) bool {
	for block := v.Block; block != t.points.body(); block = block.Parent {
		if block.Owner.IsLoop() {
			return false
		}
	}
	op, operand := opt.AtomicOperand(v)
	return op == ir.OpAdd && operand.IsConst() && operand.Float() == 1
}

func (t *thread) mergeCopies(copies []privateCopy) {
	for _, c := range copies {
		t.meet()
		t.stride(t.Thread, t.Threads, c.own.Extents()[0], func(i *ir.Value) {
			sum, place := t.Load(t.At(c.own, ir.Inside, i)), t.At(c.common, ir.Inside, i)
			place.Valid = t.Ne(sum, t.Zero(sum.Type))
			t.Atomic(place, func(old *ir.Value) *ir.Value { return t.Add(old, t.Convert(old.Type, sum)) })
		})
	}
}
