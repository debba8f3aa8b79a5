package opt

import (
	"cmp"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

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
	loops        []sweep // by dimension
	// reads says that it also loads elements, which lie outside what it stores or have been stored before.
	reads bool
}

// sweep is an index that a loop's counter and a constant add up to.
type sweep struct {
	loop   *ir.Value
	offset int64
}

func (s sweep) bounds(r *ir.Rewriter) (lo, hi *ir.Value) {
	return r.AddInt(r.Map(s.loop.Args[0]), int(s.offset)), r.AddInt(r.Map(s.loop.Args[1]), int(s.offset))
}

// isKnownAt reports whether the extents and bounds of a fill exist before an operation of its block.
func (f fill) isKnownAt(v *ir.Value) bool {
	needed, later := slices.Clone(f.view.Extents()), v.Block.Values[slices.Index(v.Block.Values, v):]
	for _, s := range f.loops {
		needed = append(needed, s.loop.Args[:2]...)
	}
	return !slices.ContainsFunc(needed, func(x *ir.Value) bool { return x.Block == v.Block && slices.Contains(later, cmp.Or(x.Owner, x)) })
}

// trails reports whether a load is of an element that the sweeps have passed.
func (f fill) trails(load *ir.Value) bool {
	if load.Op != ir.OpLoad || load.View() != f.view || len(f.loops) != len(load.Indices()) {
		return false
	}
	var lead int64
	var outermost *ir.Value // of the loops along which it is another element
	for d, s := range f.loops {
		counter, offset := ir.SplitConstant(load.Indices()[d])
		if counter != s.loop.Index() || abs(offset) > widestMargin {
			return false
		}
		if offset != s.offset && (outermost == nil || s.loop.Block.Depth < outermost.Block.Depth) {
			lead, outermost = offset-s.offset, s.loop
		}
	}
	return lead < 0 && outermost.Schedule() < ir.Parallel
}

func findFill(buffer, nest *ir.Value) (fill, bool) {
	var stores, others []*ir.Value
	for v := range nest.Body().All() {
		if touches(v, buffer) && v.Op == ir.OpStore {
			stores = append(stores, v)
		} else if touches(v, buffer) {
			others = append(others, v)
		}
	}
	if len(stores) == 0 || nest.Uses(buffer) || nest.Body().Escape() != nil || nest.Body().Defines(stores[0].View()) {
		return fill{}, false
	}
	found := fill{buffer: buffer, view: stores[0].View(), loops: sweptBy(stores[0], nest), reads: len(others) > 0}
	extents := found.view.Extents()
	if len(found.loops) == 0 || slices.ContainsFunc(others, func(v *ir.Value) bool { return !found.trails(v) }) {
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

// sweptBy returns the sweeps of a store if they are all that stands between it and the outside of the nest, and it
// skips only what is outside the view.
func sweptBy(store, nest *ir.Value) []sweep {
	loops := sweepsOf(store, nest)
	if store.Block.Depth-nest.Block.Depth != len(loops) || !onlyBoundsTests(store.Predicate(), store) {
		return nil
	}
	return loops
}

// sweepsOf returns the loops of a nest whose counters are a store's leading indices.
func sweepsOf(store, nest *ir.Value) []sweep {
	var loops []sweep
	for _, index := range store.Indices() {
		counter, offset := ir.SplitConstant(index)
		loop := counter.CountedBy()
		s := sweep{loop, offset}
		if loop == nil || slices.ContainsFunc(loops, func(known sweep) bool { return known.loop == loop }) || !nest.Body().Defines(counter) ||
			loop.Args[0].Range.Max > widestMargin || slices.ContainsFunc(loop.Args[:2], nest.Body().Defines) ||
			offset < 0 || offset > widestMargin || loop.Args[1].Range.Max+offset > math.MaxInt32 || len(loops) >= marginDimensions && s.leavesMargin() {
			break
		}
		loops = append(loops, s)
	}
	return loops
}

// leavesMargin reports whether a sweep plainly starts or ends inside its dimension.
func (s sweep) leavesMargin() bool {
	_, short := ir.SplitConstant(s.loop.Args[1])
	return !s.loop.Args[0].IsInt(0) || short < 0 || s.offset > 0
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

// touches reports whether v uses a buffer, other than by making a view of it.
func touches(v, buffer *ir.Value) bool {
	return v.Op != ir.OpView && (v.Uses(buffer) || v.IsAccess() && v.Buffer() == buffer)
}

// fillMargin sets, in each row, what lies before and after the columns that the nest stores.
func (f fill) fillMargin(r *ir.Rewriter, element func(ir.Place) *ir.Value) {
	extents, loops := r.MapAll(f.view.Extents()), f.loops
	isStored := func(*ir.Value) *ir.Value { return r.Bool(true) }
	if len(loops) == 1 {
		extents = slices.Insert(extents, 0, r.Int(1))
	} else {
		lo, hi := loops[0].bounds(r)
		isStored, loops = func(row *ir.Value) *ir.Value { return r.And(r.Le(lo, row), r.Lt(row, hi)) }, loops[1:]
	}
	depth := r.Product(extents[2:])
	edge := func(column *ir.Value) *ir.Value { return r.Mul(r.Max(r.Min(column, extents[1]), r.Int(0)), depth) }
	length := r.Mul(extents[1], depth)
	view := r.View(r.Map(f.buffer), extents[0], length)
	first, last := loops[0].bounds(r)
	r.Each(extents[0], ir.Parallel, func(row *ir.Value) {
		start := r.Select(isStored(row), edge(first), length)
		end := r.Max(start, edge(last))
		for _, margin := range [][2]*ir.Value{{r.Int(0), start}, {end, length}} {
			r.For(ir.Counter{Lo: margin[0], Hi: margin[1], Schedule: ir.Serial}, nil, func(column *ir.Value, _ []*ir.Value) []*ir.Value {
				place := r.At(view, ir.Inside, row, column)
				r.Store(place, element(place))
				return nil
			})
		}
	})
}
