package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// SelectChannels replaces an access to a channel that differs from pixel to pixel, as in a mosaic, by
// accesses to every channel and a selection. These run as whole vectors instead of gathers and scatters.
func SelectChannels(c *Context, f *ir.Func) {
	d, isCalled := NewDependences(f), c.IsCalled(f)
	d.byPixel = true
	applies := func(v *ir.Value) bool {
		// A store writes the other channels back, so they must be this iteration's too.
		return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && d.picksChannel(v) && (v.Op == ir.OpLoad || !isCalled && d.isPrivate(v))
	}
	if f.Body.Find(applies) == nil {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if !applies(v) {
			return false
		}
		place := r.MapPlace(v)
		last := len(place.Indices) - 1
		channel, extent := place.Indices[last], place.View.Extents()[last]
		// What is left of the predicate may rest on the channel being inside, so the pixel is tested anew.
		asked := withoutConjunct(r.Builder, place.Valid, r.Within(channel, extent))
		at := func(k int) ir.Place {
			pixel := r.At(place.View, ir.Safe, append(slices.Clone(place.Indices[:last]), r.Int(k))...)
			pixel.Valid = r.And(pixel.Valid, asked)
			return pixel
		}
		held := make([]*ir.Value, extent.Int)
		for k := range held {
			held[k] = r.Load(at(k))
		}
		selected := r.Zero(held[0].Type)
		for k, x := range held {
			if isThis := r.Eq(channel, r.Int(k)); v.Op == ir.OpStore {
				r.Store(at(k), r.Select(isThis, r.Map(v.Stored()), x))
			} else {
				selected = r.Select(isThis, x, selected)
			}
		}
		r.Bind(v, selected)
		return true
	})
}

// picksChannel reports whether only the last, short, index of an access is irregular in the innermost parallel loop.
func (d Dependences) picksChannel(access *ir.Value) bool {
	indices := access.Indices()
	if len(indices) == 0 {
		return false
	}
	last := len(indices) - 1
	if extent := access.View().Extents()[last]; !extent.IsConst() || extent.Int < 2 || extent.Int > MaxChannels {
		return false
	}
	for block := access.Block; block.Owner != nil; block = block.Parent {
		if loop := block.Owner; loop.IsParallel() {
			isIrregular := func(index *ir.Value) bool { return d.isIrregular(index, loop) }
			return MaxTrips(loop) > MaxChannels && isIrregular(indices[last]) && !slices.ContainsFunc(indices[:last], isIrregular)
		}
	}
	return false
}

func withoutConjunct(b *ir.Builder, condition, conjunct *ir.Value) *ir.Value {
	switch {
	case condition == conjunct:
		return b.Bool(true)
	case condition.Op == ir.OpAnd:
		return b.And(withoutConjunct(b, condition.Args[0], conjunct), withoutConjunct(b, condition.Args[1], conjunct))
	}
	return condition
}
