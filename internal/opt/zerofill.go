package opt

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// DropZeroFills leaves a new array unzeroed if a loop nest stores every element before anything reads it, or all but
// a margin, which alone is then zeroed. Where that depends on run-time bounds, a rare branch zeroes it after all.
func DropZeroFills(c *Context, f *ir.Func) {
	if c.Module.ExactFailures {
		return
	}
	fills := map[*ir.Value][]fill{} // by the first operation that touches the array
	unzeroed := map[*ir.Value]bool{}
	for alloc := range f.Body.All() {
		if alloc.Op != ir.OpAlloc || alloc.Int == 0 {
			continue
		}
		if first, found, ok := findFirstFill(alloc); ok {
			fills[first], unzeroed[alloc] = append(fills[first], found), true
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
	view := b.View(buffer, b.Product(extents))
	b.Each(view.Extents()[0], schedule, func(i *ir.Value) {
		b.Store(b.At(view, ir.Inside, i), b.Zero(ir.ValueOf(buffer.Type.Elem)))
	})
}

// findFirstFill returns the first operation of the allocation's block that touches it, and the fill that
// this is or that follows a few mere stores, such as those that set the first row of a table.
func findFirstFill(alloc *ir.Value) (first *ir.Value, found fill, ok bool) {
	const mostTried = 8
	values, tried := alloc.Block.Values, 0
	for _, v := range values[slices.Index(values, alloc)+1:] {
		if !v.Holds(func(x *ir.Value) bool { return touches(x, alloc) }) {
			continue
		}
		first = cmp.Or(first, v)
		if v.Op == ir.OpFor {
			if found, ok = findFill(alloc, v); ok && found.isKnownAt(first) {
				return first, found, true
			}
		}
		if tried++; tried == mostTried || v.Holds(func(x *ir.Value) bool { return touches(x, alloc) && x.Op != ir.OpStore }) {
			break
		}
	}
	return nil, fill{}, false
}

func (f fill) zeroUnlessCovered(r *ir.Rewriter) {
	extents := r.MapAll(f.view.Extents())
	covered := r.Eq(r.Product(extents), r.Product(r.MapAll(f.buffer.Args)))
	hasMargin := slices.ContainsFunc(f.loops, sweep.leavesMargin)
	for d, s := range f.loops {
		if !hasMargin || d >= marginDimensions {
			covered = r.And(covered, r.Le(extents[d], r.Map(s.loop.Args[1])))
		}
	}
	r.IfRare(r.Not(covered), func() []*ir.Value {
		Clear(r.Builder, ir.Serial, r.Map(f.buffer), r.MapAll(f.buffer.Args))
		return nil
	}, nil)
	if hasMargin {
		f.fillMargin(r, func(p ir.Place) *ir.Value { return r.Zero(ir.ValueOf(p.View.Type.Elem)) })
	}
}
