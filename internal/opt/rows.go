package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// JoinRows runs a reduction in one loop with the nests that make its operands, row by row, as in a solver's
// step and its test for convergence. Threads then meet once in a step, and rows pass through the first-level cache.
func JoinRows(c *Context, f *ir.Func) {
	if c.Module.ExactFailures {
		return
	}
	d := NewDependences(f)
	groups, delayed := map[*ir.Value]*rowGroup{}, map[*ir.Value]bool{}
	var visit func(block *ir.Block, repeats bool)
	visit = func(block *ir.Block, repeats bool) {
		for at, v := range block.Values {
			if !v.IsParallel() {
				for _, inner := range v.Blocks {
					visit(inner, repeats || v.IsLoop())
				}
			} else if g := d.gatherRows(block.Values[:at+1]); repeats && g != nil {
				groups[v] = g
				for _, member := range g.loops {
					delayed[member] = true
				}
			}
		}
	}
	if visit(f.Body, false); len(groups) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if g := groups[v]; g != nil {
			g.emit(r)
		}
		return delayed[v]
	})
}

// rowGroup is consecutive loops that meet only within rows. The last has reductions.
type rowGroup struct {
	loops []*ir.Value
	// extents are those of a view that says what a row is.
	extents []*ir.Value
}

// gatherRows returns the group that ends with the last of some operations, or nil.
func (d Dependences) gatherRows(values []*ir.Value) *rowGroup {
	const mostLoops, farthest = 4, 64
	g := &rowGroup{loops: values[len(values)-1:]}
	if len(g.loops[0].Results) == 0 || !isPlainNest(g.loops[0]) {
		return nil
	}
	for _, v := range slices.Backward(values[max(0, len(values)-farthest) : len(values)-1]) {
		if v.Op.IsPure() || v.Op == ir.OpCheck {
			continue
		}
		if len(g.loops) == mostLoops || !v.IsParallel() || len(v.Results) > 0 || !isPlainNest(v) || !d.joins(g, v) {
			break
		}
		g.loops = append([]*ir.Value{v}, g.loops...)
	}
	if len(g.loops) == 1 {
		return nil
	}
	return g
}

func isPlainNest(loop *ir.Value) bool {
	const lastStart = 1 << 24 // the joined loop passes over the rows before it
	return !loop.IsThreads() && loop.Args[0].Range.Within(0, lastStart) && loop.Body().Find(func(v *ir.Value) bool {
		return canFail(v) || v.Op == ir.OpAtomic || v.Op == ir.OpLoop || v.Op == ir.OpBarrier || v.Op == ir.OpExit || v.IsAccess() && loop.Body().Defines(v.View())
	}) == nil
}

// joins reports whether an earlier loop hands the group an array, and meets it only within rows.
func (d Dependences) joins(g *rowGroup, earlier *ir.Value) bool {
	own, shares := EffectsOf(earlier.Body()), false
	if g.extents == nil {
		k := slices.IndexFunc(own.Accesses, func(v *ir.Value) bool { return v.Op == ir.OpStore && len(v.Indices()) > 1 })
		if k < 0 {
			return false
		}
		g.extents = own.Accesses[k].View().Extents()
	}
	for _, loop := range g.loops {
		later := EffectsOf(loop.Body())
		if len(own.Accesses)*len(later.Accesses) > maxComparedPairs || g.extents[1].Range.Max <= maxTinyTrips {
			return false
		}
		for _, x := range own.Accesses {
			for _, y := range later.Accesses {
				if x.Op == ir.OpLoad && y.Op == ir.OpLoad || !d.aliases.May(x.Buffer(), y.Buffer()) {
					continue
				}
				if shares = true; !g.staysInRow(earlier, x) || !g.staysInRow(loop, y) {
					return false
				}
			}
		}
	}
	return shares
}

// isFlat reports whether a loop runs over all elements with one counter.
func (g *rowGroup) isFlat(loop *ir.Value) bool {
	return loop.Args[0].IsInt(0) && sameProduct(loop.Args[1:2], g.extents) && isElementwise(loop)
}

func (g *rowGroup) staysInRow(loop, access *ir.Value) bool {
	extents := access.View().Extents()
	if len(extents) == 0 || access.Indices()[0] != loop.Index() {
		return false
	}
	if g.isFlat(loop) {
		return len(extents) == 1 && extents[0] == loop.Args[1]
	}
	return sameProduct(extents[1:], g.extents[1:])
}

func (g *rowGroup) emit(r *ir.Rewriter) {
	last := g.loops[len(g.loops)-1]
	rows, width := r.Map(g.extents[0]), r.Product(r.MapAll(g.extents[1:]))
	bounds := func(loop *ir.Value) (lo, hi *ir.Value) {
		if g.isFlat(loop) {
			return r.Int(0), rows
		}
		return r.Map(loop.Args[0]), r.Map(loop.Args[1])
	}
	all := ir.CounterOf(last, r.Int(0), r.Int(0))
	for _, loop := range g.loops {
		lo, hi := bounds(loop)
		all.Lo, all.Hi = r.Min(all.Lo, lo), r.Max(all.Hi, hi)
	}
	r.BindAll(last.Results, r.For(all, r.MapAll(last.Initial()), func(row *ir.Value, partial []*ir.Value) (next []*ir.Value) {
		for _, loop := range g.loops {
			lo, hi := bounds(loop)
			carried := partial[:len(loop.Results)]
			next = r.If(r.And(r.Le(lo, row), r.Lt(row, hi)), func() []*ir.Value {
				if g.isFlat(loop) {
					return emitRowOfFlat(r, loop, rows, width, row, carried)
				}
				return r.Inline(loop.Body(), append([]*ir.Value{row}, carried...)...)
			}, func() []*ir.Value { return carried })
		}
		return next
	}))
}

// emitRowOfFlat runs one row of a flat loop, with accesses that show which row they are in.
func emitRowOfFlat(r *ir.Rewriter, loop, rows, width, row *ir.Value, initial []*ir.Value) []*ir.Value {
	r.Site = loop.Site
	return r.For(ir.CounterOf(loop, r.Int(0), width), initial, func(column *ir.Value, carried []*ir.Value) []*ir.Value {
		own := r.Fork()
		own.Rule = func(v *ir.Value) bool {
			if !v.IsAccess() || !slices.Equal(v.Indices(), loop.Body().Params[:1]) || v.View().Extents()[0] != loop.Args[1] {
				return false
			}
			own.CopyAccess(v, ir.Place{View: r.View(r.Map(v.Buffer()), rows, width), Valid: own.Map(v.Predicate()), Indices: []*ir.Value{row, column}})
			return true
		}
		return own.Inline(loop.Body(), append([]*ir.Value{r.Add(r.Mul(row, width), column)}, carried...)...)
	})
}

// SameRows reports whether two views plainly divide a buffer into the same rows.
func SameRows(x, y *ir.Value) bool {
	return x == y || len(x.Extents()) > 0 && len(y.Extents()) > 0 && sameProduct(x.Extents()[1:], y.Extents()[1:])
}
