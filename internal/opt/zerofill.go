package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// DropZeroFills leaves a new array unzeroed if the first thing that touches it stores every element, or all but
// a margin, which alone is then zeroed. Where that depends on run-time bounds, a rare branch zeroes it after all.
func DropZeroFills(c *Context, f *ir.Func) {
	if c.Module.ExactFailures {
		return
	}
	fills := map[*ir.Value][]fill{} // by the nest that overwrites
	unzeroed := map[*ir.Value]bool{}
	for alloc := range f.Body.All() {
		if alloc.Op != ir.OpAlloc || alloc.Int == 0 {
			continue
		}
		if nest := firstUser(alloc); nest != nil && nest.Op == ir.OpFor {
			if found, ok := findFill(alloc, nest); ok {
				fills[nest], unzeroed[alloc] = append(fills[nest], found), true
			}
		}
	}
	if len(fills) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if unzeroed[v] {
			r.Bind(v, r.Alloc(v.Type.Elem, false, r.MapAll(v.Args)...))
			return true
		}
		for _, each := range fills[v] {
			each.zeroUnlessCovered(r)
		}
		return false
	})
}

// Clear stores zero in every element of a buffer with the given extents.
func Clear(b *ir.Builder, schedule ir.Schedule, buffer *ir.Value, extents []*ir.Value) {
	view := b.View(buffer, Product(b, extents))
	b.Each(view.Extents()[0], schedule, func(i *ir.Value) {
		b.Store(b.At(view, ir.Inside, i), b.Zero(ir.ValueOf(buffer.Type.Elem)))
	})
}

// Product multiplies i32 values.
func Product(b *ir.Builder, factors []*ir.Value) *ir.Value {
	total := b.Int(1)
	for _, factor := range factors {
		total = b.Mul(total, factor)
	}
	return total
}

// touches reports whether v uses a buffer, other than by making a view of it.
func touches(v, buffer *ir.Value) bool {
	return v.Op != ir.OpView && (v.Uses(buffer) || v.IsAccess() && v.Buffer() == buffer)
}

// firstUser returns the first operation of the allocation's block that touches it, or holds one that does.
func firstUser(alloc *ir.Value) *ir.Value {
	values := alloc.Block.Values
	for _, v := range values[slices.Index(values, alloc)+1:] {
		uses := func(inner *ir.Value) bool { return touches(inner, alloc) }
		if uses(v) || slices.ContainsFunc(v.Blocks, func(b *ir.Block) bool { return b.Find(uses) != nil }) {
			return v
		}
	}
	return nil
}

const (
	// marginDimensions is how many leading dimensions of a fill may have a margin.
	marginDimensions = 2
	// widestMargin keeps to margins that scalar stores clear faster than vectors would the whole array.
	widestMargin = 16
)

// fill is a loop nest that stores every element of a view whose index along each dimension is a counter,
// provided that the loops span the extents. The last dimension may be spelt out as constants instead.
type fill struct {
	buffer, view *ir.Value
	loops        []*ir.Value // by dimension
}

func findFill(buffer, nest *ir.Value) (fill, bool) {
	var stores []*ir.Value
	for v := range nest.Body().All() {
		if touches(v, buffer) {
			if v.Op != ir.OpStore {
				return fill{}, false
			}
			stores = append(stores, v)
		}
	}
	if len(stores) == 0 || nest.Uses(buffer) || nest.Body().Escape() != nil || nest.Body().Defines(stores[0].View()) {
		return fill{}, false
	}
	found := fill{buffer: buffer, view: stores[0].View(), loops: sweptBy(stores[0], nest)}
	extents := found.view.Extents()
	if len(found.loops) == 0 {
		return fill{}, false
	}
	if len(found.loops) == len(extents) {
		return found, true
	}
	last := extents[len(extents)-1]
	if len(found.loops) != len(extents)-1 || !last.IsConst() || last.Int > MaxChannels {
		return fill{}, false
	}
	for channel := range last.Int {
		if !slices.ContainsFunc(stores, func(v *ir.Value) bool {
			return v.View() == found.view && v.Indices()[len(extents)-1].IsInt(channel) && slices.Equal(sweptBy(v, nest), found.loops)
		}) {
			return fill{}, false
		}
	}
	return found, true
}

// sweptBy returns the loops whose counters are a store's leading indices, if those loops are all that
// stands between it and the outside of the nest, and it skips only what is outside the view.
func sweptBy(store, nest *ir.Value) []*ir.Value {
	var loops []*ir.Value
	for _, index := range store.Indices() {
		loop := index.CountedBy()
		if loop == nil || slices.Contains(loops, loop) || !nest.Body().Defines(index) || loop.Args[0].Range.Max > widestMargin || slices.ContainsFunc(loop.Args[:2], nest.Body().Defines) ||
			len(loops) >= marginDimensions && leavesMargin(loop) {
			break
		}
		loops = append(loops, loop)
	}
	if store.Block.Depth-nest.Block.Depth != len(loops) || !onlyBoundsTests(store.Predicate(), store) {
		return nil
	}
	return loops
}

// leavesMargin reports whether a loop plainly starts or ends inside its dimension.
func leavesMargin(loop *ir.Value) bool {
	_, short := ir.SplitConstant(loop.Args[1])
	return !loop.Args[0].IsInt(0) || short < 0
}

func onlyBoundsTests(condition, access *ir.Value) bool {
	if condition.Op == ir.OpAnd {
		return onlyBoundsTests(condition.Args[0], access) && onlyBoundsTests(condition.Args[1], access)
	}
	for d, index := range access.Indices() {
		if condition.Op == ir.OpWithin && condition.Args[0] == index && condition.Args[1] == access.View().Extents()[d] {
			return true
		}
	}
	return condition.IsTrue()
}

func (f fill) zeroUnlessCovered(r *ir.Rewriter) {
	extents := r.MapAll(f.view.Extents())
	covered := r.Eq(Product(r.Builder, extents), Product(r.Builder, r.MapAll(f.buffer.Args)))
	hasMargin := slices.ContainsFunc(f.loops, leavesMargin)
	for d, loop := range f.loops {
		if !hasMargin || d >= marginDimensions {
			covered = r.And(covered, r.Le(extents[d], r.Map(loop.Args[1])))
		}
	}
	r.IfRare(r.Not(covered), func() []*ir.Value {
		Clear(r.Builder, ir.Serial, r.Map(f.buffer), r.MapAll(f.buffer.Args))
		return nil
	}, nil)
	if hasMargin {
		f.zeroMargin(r)
	}
}

// zeroMargin clears, in each row, what lies before and after the columns that the nest stores.
func (f fill) zeroMargin(r *ir.Rewriter) {
	extents, loops := r.MapAll(f.view.Extents()), f.loops
	isStored := func(*ir.Value) *ir.Value { return r.Bool(true) }
	if len(loops) == 1 {
		extents = slices.Insert(extents, 0, r.Int(1))
	} else {
		lo, hi := r.Map(loops[0].Args[0]), r.Map(loops[0].Args[1])
		isStored, loops = func(row *ir.Value) *ir.Value { return r.And(r.Le(lo, row), r.Lt(row, hi)) }, loops[1:]
	}
	depth := Product(r.Builder, extents[2:])
	edge := func(column *ir.Value) *ir.Value { return r.Mul(r.Max(r.Min(column, extents[1]), r.Int(0)), depth) }
	length := r.Mul(extents[1], depth)
	view := r.View(r.Map(f.buffer), extents[0], length)
	r.Each(extents[0], ir.Parallel, func(row *ir.Value) {
		start := r.Select(isStored(row), edge(r.Map(loops[0].Args[0])), length)
		end := r.Max(start, edge(r.Map(loops[0].Args[1])))
		for _, margin := range [][2]*ir.Value{{r.Int(0), start}, {end, length}} {
			r.For(ir.Counter{Lo: margin[0], Hi: margin[1], Schedule: ir.Serial}, nil, func(column *ir.Value, _ []*ir.Value) []*ir.Value {
				r.Store(r.At(view, ir.Inside, row, column), r.Zero(ir.ValueOf(view.Type.Elem)))
				return nil
			})
		}
	})
}
