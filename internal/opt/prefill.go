package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// FoldPrefills spares a new array the pass that zeroes or copies it, if a nest then visits each element once and may
// change it, as in `y = copy(x)` and a loop with `if y[i,j] < t, y[i,j] = 0`. Each visit starts from the element's
// first value in a variable, and always stores it.
func FoldPrefills(c *Context, f *ir.Func) {
	if c.Module.ExactFailures {
		return
	}
	aliases := NewAliases(f)
	involved := map[*ir.Value][]*revision{} // by each operation that changes
	for alloc := range f.Body.All() {
		if alloc.Op != ir.OpAlloc {
			continue
		}
		rev := findRevision(alloc, aliases)
		if rev == nil {
			continue
		}
		for _, v := range slices.Compact(slices.Concat([]*ir.Value{rev.formula, alloc, rev.nest, rev.visit}, rev.own)) {
			involved[v] = append(involved[v], rev)
		}
	}
	if len(involved) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		revisions := involved[v]
		switch {
		case revisions == nil:
			return false
		case v.Op == ir.OpAlloc:
			r.Bind(v, r.Alloc(v.Type.Elem, false, r.MapAll(v.Args)...))
		case v.IsAccess():
			revisions[0].access(r, v)
		case v != revisions[0].formula:
			emitRevising(r, v, revisions)
		}
		return true
	})
	Promote(c, f)
}

// revision is a nest that visits the elements, or the pixels, of a new array.
type revision struct {
	fill
	// formula is the element-wise loop that gives the first values, or nil for zeros.
	formula *ir.Value
	// visit is the innermost sweep of the nest, and own its accesses to the element or pixel at hand.
	nest, visit *ir.Value
	own         []*ir.Value
	// channels has a variable for each, while a visit is being rewritten.
	channels []*ir.Value
}

func findRevision(alloc *ir.Value, aliases *Aliases) *revision {
	const farthest = 256
	rev, values := &revision{}, alloc.Block.Values
	values = values[slices.Index(values, alloc)+1:]
	for _, v := range values[:min(len(values), farthest)] {
		isToucher := v.Holds(func(x *ir.Value) bool { return touches(x, alloc) })
		switch {
		case isToucher && rev.formula == nil && isFormulaFor(v, alloc):
			rev.formula = v
		case rev.formula != nil && changesOperands(v, rev.formula, aliases):
			return nil
		case isToucher && (rev.formula != nil || alloc.Int != 0) && rev.match(alloc, v):
			return rev
		case isToucher:
			return nil
		}
	}
	return nil
}

// isFormulaFor reports whether all that a light loop does is to set each element of an array from that of some others.
func isFormulaFor(loop, alloc *ir.Value) bool {
	const light = 6
	if !isElementwise(loop) || len(loop.Results) > 0 || !loop.Args[0].IsInt(0) || !sameProduct(loop.Args[1:2], alloc.Args) || loop.Body().Size() > light {
		return false
	}
	stores := 0
	for _, v := range loop.Body().Values {
		if v.Op == ir.OpMath || v.IsAccess() && ((v.Op == ir.OpStore) != (v.Buffer() == alloc) || !v.Predicate().IsTrue() ||
			!slices.Equal(v.Indices(), loop.Body().Params) || v.View().Extents()[0] != loop.Args[1] || v.Op == ir.OpStore && !keepsValue(v)) {
			return false
		}
		stores += int(ir.BoolBits(v.Op == ir.OpStore))
	}
	return stores == 1
}

// changesOperands reports whether an operation may write what a formula reads.
func changesOperands(v, formula *ir.Value, aliases *Aliases) bool {
	return v.Holds(func(x *ir.Value) bool {
		return isOpaque(x) || x.IsAccess() && x.Op != ir.OpLoad && slices.ContainsFunc(formula.Body().Values, func(load *ir.Value) bool {
			return load.Op == ir.OpLoad && aliases.May(load.Buffer(), x.Buffer())
		})
	})
}

// match reports whether a nest visits all of an array but a thin margin, and otherwise reads only what it has visited.
func (rev *revision) match(alloc, nest *ir.Value) bool {
	if nest.Op != ir.OpFor || nest.Uses(alloc) || nest.Body().Escape() != nil || nest.Holds((*ir.Value).IsThreads) {
		return false
	}
	store := nest.Body().Find(func(v *ir.Value) bool { return v.Op == ir.OpStore && v.Buffer() == alloc })
	if store == nil || nest.Body().Defines(store.View()) {
		return false
	}
	rev.fill, rev.nest = fill{buffer: alloc, view: store.View(), loops: sweepsOf(store, nest)}, nest
	if len(rev.loops) == 0 || !rev.spansView() {
		return false
	}
	rev.visit = slices.MaxFunc(rev.loops, func(x, y sweep) int { return x.loop.Block.Depth - y.loop.Block.Depth }).loop
	for v := range nest.Body().All() {
		if touches(v, alloc) && rev.isOwn(v, store) {
			rev.own = append(rev.own, v)
		} else if touches(v, alloc) && !rev.trails(v) {
			return false
		}
	}
	// Zeros that are simply overwritten are left to DropZeroFills.
	_, isOverwritten := findFill(alloc, nest)
	return rev.visit.Body().Depth-nest.Block.Depth == len(rev.loops) && rev.visit.Body().Escape() == nil && rev.isOwn(store, store) &&
		(rev.formula != nil || !isOverwritten)
}

// spansView reports whether the sweeps plainly cover the array, but for thin margins and a last dimension of channels.
func (f fill) spansView() bool {
	extents := f.view.Extents()
	for d, s := range f.loops {
		short := Affines{}.Of(extents[d]).Plus(Affines{}.Of(s.loop.Args[1]), -1)
		if len(short.Terms) > 0 || abs(short.Constant) > widestMargin || d >= marginDimensions && short.Constant > 0 {
			return false
		}
	}
	rest := extents[len(f.loops):]
	return sameProduct(extents, f.buffer.Args) && (len(rest) == 0 || len(rest) == 1 && rest[0].IsConst() && rest[0].Range.Within(1, MaxChannels))
}

// isOwn reports whether an access is to the element of a store, or to a fixed channel of its pixel.
func (rev *revision) isOwn(v, store *ir.Value) bool {
	rank := len(rev.loops)
	if v.Op != ir.OpLoad && (v.Op != ir.OpStore || !keepsValue(v)) || v.View() != rev.view || !slices.Equal(v.Indices()[:rank], store.Indices()[:rank]) {
		return false
	}
	return len(v.Indices()) == rank || v.Indices()[rank].IsConst() && v.Indices()[rank].Range.Within(0, rev.view.Extents()[rank].Int-1)
}

// emitRevising emits a loop that is the nest or the visit of some revisions.
func emitRevising(r *ir.Rewriter, loop *ir.Value, revisions []*revision) {
	for _, rev := range revisions {
		if loop == rev.nest && rev.hasMargin() {
			rev.fillMargin(r, func(p ir.Place) *ir.Value { return rev.firstValue(r, p) })
		}
	}
	visited := slices.DeleteFunc(slices.Clone(revisions), func(rev *revision) bool { return rev.visit != loop })
	counter := ir.CounterOf(loop, r.Map(loop.Args[0]), r.Map(loop.Args[1]))
	r.BindAll(loop.Results, r.For(counter, r.MapAll(loop.Initial()), func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		r.Bind(loop.Index(), i)
		for _, rev := range visited {
			rev.channels = nil
			for _, place := range rev.places(r) {
				rev.channels = append(rev.channels, r.Var(ir.ValueOf(place.View.Type.Elem)))
				r.Set(rev.channels[len(rev.channels)-1], rev.firstValue(r, place))
			}
		}
		next := r.Inline(loop.Body(), append([]*ir.Value{i}, carried...)...)
		for _, rev := range visited {
			r.Site = rev.own[len(rev.own)-1].Site
			for k, place := range rev.places(r) {
				r.Store(place, r.Get(rev.channels[k]))
			}
		}
		return next
	}))
}

func (f fill) hasMargin() bool {
	for d, s := range f.loops {
		if s.leavesMargin() || s.loop.Args[1] != f.view.Extents()[d] {
			return true
		}
	}
	return false
}

// places returns the element that is being visited, or the channels of the pixel.
func (rev *revision) places(r *ir.Rewriter) (places []ir.Place) {
	var indices []*ir.Value
	for _, s := range rev.loops {
		indices = append(indices, r.AddInt(r.Map(s.loop.Index()), int(s.offset)))
	}
	view := r.Map(rev.view)
	if len(indices) == len(view.Extents()) {
		return []ir.Place{r.At(view, ir.Safe, indices...)}
	}
	for channel := range int(view.Extents()[len(indices)].Int) {
		places = append(places, r.At(view, ir.Safe, append(slices.Clip(indices), r.Int(channel))...))
	}
	return places
}

// firstValue emits what an element of the array, in any view of it, holds before the nest.
func (rev *revision) firstValue(r *ir.Rewriter, p ir.Place) *ir.Value {
	first, offset := r.Zero(ir.ValueOf(p.View.Type.Elem)), r.Int(0)
	if rev.formula == nil {
		return first
	}
	for d, index := range p.Indices {
		offset = r.Add(r.Mul(offset, p.View.Extents()[d]), index)
	}
	own := r.Fork()
	own.Rule = func(v *ir.Value) bool {
		switch v.Op {
		case ir.OpLoad:
			own.CopyAccess(v, ir.Place{View: r.View(r.Map(v.Buffer()), p.View.Extents()...), Valid: p.Valid, Indices: p.Indices})
		case ir.OpStore:
			first = own.Map(v.Stored())
		}
		return v.IsAccess()
	}
	own.Inline(rev.formula.Body(), offset)
	return first
}

func (rev *revision) access(r *ir.Rewriter, v *ir.Value) {
	variable, valid := rev.channels[0], r.Map(v.Predicate())
	if rank := len(rev.loops); len(v.Indices()) > rank {
		variable = rev.channels[v.Indices()[rank].Int]
	}
	if v.Op == ir.OpLoad {
		r.Bind(v, r.Select(valid, r.Get(variable), r.Zero(v.Type)))
	} else {
		r.Set(variable, r.Select(r.Or(r.Bool(onlyBoundsTests(v.Predicate(), v)), valid), r.Map(v.Stored()), r.Get(variable)))
	}
}
