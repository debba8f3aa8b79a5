package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

const (
	// Reused arrays live for the whole loop, so only small ones, or very few, are worth the memory.
	maxReusedBytes = 32 << 10
	maxReusedLarge = 2
)

// ReuseBuffers allocates a loop's temporary arrays once, in front of it. An array that the next iteration
// reads, as after `signal = filtered`, takes turns between two buffers, or is updated in place if that does no harm.
func ReuseBuffers(c *Context, f *ir.Func) {
	if c.Module.ExactFailures {
		return
	}
	plans := map[*ir.Value][]reused{}
	for loop := range f.Body.All() {
		if loop.Op == ir.OpFor && loop.Schedule() < ir.Parallel && loop.Body().End.Op == ir.OpYield {
			if found := findReusable(loop); len(found) > 0 {
				plans[loop] = found
			}
		}
	}
	if len(plans) == 0 {
		return
	}
	replaced := map[*ir.Value]bool{}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		switch {
		case replaced[v] && v.Int != 0:
			Clear(r.Builder, ir.Parallel, r.Map(v), r.MapAll(v.Args))
		case plans[v] != nil:
			for _, each := range plans[v] {
				replaced[each.alloc] = true
			}
			runs := r.Lt(r.Map(v.Args[0]), r.Map(v.Args[1]))
			r.BindAll(v.Results, r.If(runs,
				func() []*ir.Value { return emitReusing(r, v, plans[v]) },
				func() []*ir.Value { return r.MapAll(v.Initial()) }))
			return true
		}
		return replaced[v]
	})
}

type reused struct {
	alloc      *ir.Value
	alternates bool
	// replaces is the place among the carried values of the array that this one can be computed over, or -1.
	replaces int
}

func findReusable(loop *ir.Value) []reused {
	body := loop.Body()
	var found []reused
	large := 0
	for v := range body.All() {
		if v.Op == ir.OpAlloc && !isSmall(v) {
			large++
		}
	}
	for _, v := range body.Values {
		if slices.ContainsFunc(v.Blocks, func(b *ir.Block) bool { return b.Escape() != nil }) {
			break // what follows may never run
		}
		if v.Op != ir.OpAlloc || slices.ContainsFunc(v.Args, func(extent *ir.Value) bool { return body.Defines(extent) || extent.Range.Min < 0 }) {
			continue
		}
		if !staysInLoop(v, body, body.End) {
			continue
		}
		each, diesNextIteration := reused{alloc: v, replaces: -1}, true
		for k, next := range body.End.Args {
			if next == v {
				each.alternates, diesNextIteration = true, diesNextIteration && staysInLoop(loop.Carried()[k], body, nil)
			}
		}
		if k := slices.Index(body.End.Args, v); k >= 0 && diesNextIteration && !isSmall(v) &&
			!slices.Contains(body.End.Args[k+1:], v) && canOverwrite(loop.Carried()[k], v) {
			each.alternates, each.replaces = false, k
		}
		if diesNextIteration && (large <= maxReusedLarge || isSmall(v) || each.replaces >= 0) {
			found = append(found, each)
		}
	}
	return found
}

// canOverwrite reports whether the last that a block reads of an array is in the element-wise loop that first
// touches a new one, and each element before the same one of the new array is stored, as in x = x + step.
func canOverwrite(old, alloc *ir.Value) bool {
	var store, lastRead *ir.Value
	for v := range alloc.Block.All() {
		switch {
		case v.Op == ir.OpBreak && v.Uses(old), v.IsAccess() && v.Buffer() == old && store != nil:
			return false
		case !v.IsAccess():
		case v.Buffer() == old:
			lastRead = v
		case v.Buffer() == alloc && store == nil:
			store = v
		}
	}
	if alloc.Int != 0 || store == nil || lastRead == nil || store.Op != ir.OpStore || store.Block != lastRead.Block {
		return false
	}
	loop := store.Block.Owner
	return loop.Block == alloc.Block && isElementwise(loop) && !slices.ContainsFunc(store.Block.Values, func(v *ir.Value) bool {
		return v.IsAccess() && (v.Buffer() == old || v.Buffer() == alloc) && !slices.Equal(v.Indices(), []*ir.Value{loop.Index()})
	})
}

func isSmall(alloc *ir.Value) bool {
	bytes, bounded := MostBytes(alloc)
	return bounded && bytes <= maxReusedBytes
}

// MostBytes bounds the size of an allocation, if it is modest and its extents cannot be negative.
func MostBytes(v *ir.Value) (int64, bool) {
	const modest = 1 << 30
	if v.Op != ir.OpAlloc {
		return 0, false
	}
	bytes := int64(v.Type.Elem.Size())
	for _, extent := range v.Args {
		if bytes *= max(extent.Range.Max, 1); extent.Range.Min < 0 || bytes > modest {
			return 0, false
		}
	}
	return bytes, true
}

// staysInLoop reports whether a loop's body only indexes a buffer, or lets it go on leaving the loop, or through allowed.
func staysInLoop(buffer *ir.Value, body *ir.Block, allowed *ir.Value) bool {
	return body.Find(func(v *ir.Value) bool {
		return v.Uses(buffer) && v.Op != ir.OpView && v != allowed && (v.Op != ir.OpBreak || body.Defines(v.Owner))
	}) == nil
}

func emitReusing(r *ir.Rewriter, loop *ir.Value, plan []reused) []*ir.Value {
	initial, own := r.MapAll(loop.Initial()), len(loop.Carried())
	allocate := func(old *ir.Value) []*ir.Value {
		r.Site = old.Site
		return []*ir.Value{r.Alloc(old.Type.Elem, false, r.MapAll(old.Args)...)}
	}
	for _, each := range plan {
		switch {
		case each.replaces >= 0:
		case !each.alternates:
			r.Bind(each.alloc, allocate(each.alloc)[0])
		case isSmall(each.alloc):
			initial = slices.Concat(initial, allocate(each.alloc), allocate(each.alloc))
		default:
			initial = append(initial, r.Zero(each.alloc.Type), r.Zero(each.alloc.Type))
		}
	}
	r.Site = loop.Site
	counter := ir.Counter{Lo: r.Map(loop.Args[0]), Hi: r.Map(loop.Args[1]), Schedule: loop.Schedule()}
	return r.For(counter, initial, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		var swapped []*ir.Value
		for _, each := range plan {
			if k := each.replaces; k >= 0 { // the array that the loop began with may be someone else's
				r.Bind(each.alloc, r.IfRare(r.Eq(i, counter.Lo), func() []*ir.Value { return allocate(each.alloc) }, func() []*ir.Value { return carried[k : k+1] })[0])
			}
			if each.alternates {
				pair := carried[own+len(swapped):]
				// A large buffer is made when it is needed, by which time the array that the loop began with is dead.
				isNew := r.And(r.Bool(!isSmall(each.alloc)), r.Within(r.Sub(i, counter.Lo), r.Int(2)))
				buffer := r.IfRare(isNew, func() []*ir.Value { return allocate(each.alloc) }, func() []*ir.Value { return pair[:1] })[0]
				r.Bind(each.alloc, buffer)
				swapped = append(swapped, pair[1], buffer)
			}
		}
		return append(r.Inline(loop.Body(), append([]*ir.Value{i}, carried[:own]...)...), swapped...)
	})[:own]
}
