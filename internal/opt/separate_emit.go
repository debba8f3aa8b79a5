package opt

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// width returns the number of columns in a window, as an i64.
func (w *window) width(r *ir.Rewriter) *ir.Value {
	return r.Max(r.Sub(r.Convert(ir.I64, r.Map(w.across.Args[1])), r.Convert(ir.I64, r.Map(w.across.Args[0]))), r.Zero(ir.I64))
}

func (w *window) modestWidth(r *ir.Rewriter) *ir.Value {
	return r.Convert(ir.I32, r.Min(w.width(r), r.IntOf(ir.I64, widestWindow)))
}

// allocate makes one array for the reductions of each type. The channels of a pixel stay side by side.
func (w *window) allocate(r *ir.Rewriter, count *ir.Value) {
	types, depth := ir.TypesOf(w.nest.Results), r.Int(1)
	if w.channels != nil {
		depth = r.Map(w.channels.Args[1])
	}
	areChannels := w.channels == nil && len(slices.Compact(slices.Clone(types))) == 1 && w.nest.Body().Find(func(v *ir.Value) bool {
		return v.Op == ir.OpLoad && len(v.Indices()) > 1 && v.View().Extents()[len(v.Indices())-1].IsInt(int64(len(types)))
	}) != nil
	views, planes := map[ir.Type]*ir.Value{}, make([]int, len(types))
	for k, t := range types {
		alike := func(among []ir.Type) int {
			return len(slices.DeleteFunc(slices.Clone(among), func(u ir.Type) bool { return u != t }))
		}
		extents := []*ir.Value{r.Int(alike(types)), count, depth}
		if areChannels {
			extents[0], extents[2] = extents[2], extents[0]
		}
		if planes[k] = alike(types[:k]); planes[k] == 0 {
			views[t] = r.View(r.Alloc(t.Storage(), false, extents...), extents...)
		}
	}
	w.columns = func(k int, column, channel *ir.Value) ir.Place {
		if areChannels {
			return r.At(views[types[k]], ir.Inside, channel, column, r.Int(planes[k]))
		}
		return r.At(views[types[k]], ir.Inside, r.Int(planes[k]), column, channel)
	}
}

// emitColumns reduces each column, as the first of a window that may lie beyond the end of the row.
func (w *window) emitColumns(r *ir.Rewriter) {
	r.Site = w.nest.Site
	lo, width := r.Map(w.row.Args[0]), w.modestWidth(r)
	length := r.Sub(r.Max(r.Map(w.row.Args[1]), lo), lo)
	count := r.Select(r.Lt(r.Int(0), r.Min(length, width)), r.Max(r.AddInt(r.Add(length, width), -1), r.Int(0)), r.Int(0))
	w.allocate(r, count)
	first := r.Map(w.across.Args[0])
	if w.backwards {
		first = r.AddInt(r.Map(w.across.Args[1]), -1)
	}
	reduce := func(loop *ir.Value, initial []*ir.Value) []*ir.Value {
		if loop == w.across {
			return r.Inline(loop.Body(), append([]*ir.Value{first}, initial...)...)
		}
		return r.CopyFor(loop, ir.CounterOf(loop, r.Map(loop.Args[0]), r.Map(loop.Args[1])), initial)
	}
	r.Rule = func(v *ir.Value) bool {
		switch {
		case v == w.across:
			r.BindAll(v.Results, reduce(v, r.MapAll(v.Initial())))
		case v.Op == ir.OpLoad && w.isGuarded:
			loadAhead(r, v)
		default:
			return false
		}
		return true
	}
	var identities []*ir.Value
	for _, carried := range w.nest.Carried() {
		identities = append(identities, r.Const(carried.Type, ir.Identity(carried.Reduction(), carried.Type)))
	}
	r.Each(count, ir.Parallel, func(column *ir.Value) {
		store := func(channel *ir.Value) {
			w.emitUpTo(r, cmp.Or(w.channels, w.row), w.nest)
			for k, partial := range reduce(w.nest, identities) {
				r.Store(w.columns(k, column, channel), partial)
			}
		}
		if r.Bind(w.row.Index(), r.Add(lo, column)); w.channels == nil {
			store(r.Int(0))
			return
		}
		w.emitUpTo(r, w.row, w.channels)
		r.Each(r.Map(w.channels.Args[1]), ir.Parallel, func(channel *ir.Value) {
			r.Bind(w.channels.Index(), channel)
			store(channel)
		})
	})
}

// emitUpTo emits what the nest may need of the operations in a loop that come before another.
func (w *window) emitUpTo(r *ir.Rewriter, loop, end *ir.Value) {
	if end.Block.Owner != loop {
		w.emitUpTo(r, loop, end.Block.Owner)
	}
	for _, v := range end.Block.Values[:slices.Index(end.Block.Values, end)] {
		if len(v.Blocks) == 0 && w.drift[v] != erratic {
			r.Visit(v)
		}
	}
}

// emitAcross returns the results of the nest, from those of its columns.
func (w *window) emitAcross(r *ir.Rewriter) []*ir.Value {
	first, channel := r.Sub(r.Map(w.row.Index()), r.Map(w.row.Args[0])), r.Int(0)
	if w.channels != nil {
		channel = r.Map(w.channels.Index())
	}
	counter := ir.CounterOf(w.nest, r.Int(0), w.modestWidth(r))
	return r.For(counter, r.MapAll(w.nest.Initial()), func(offset *ir.Value, totals []*ir.Value) (next []*ir.Value) {
		for k, total := range totals {
			next = append(next, r.Binary(counter.Reductions[k], r.Load(w.columns(k, r.Add(first, offset), channel)), total))
		}
		return next
	})
}
