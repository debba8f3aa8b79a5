package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// AdoptCopies lets the copy of an array that is never used again, as in `x = reshape(x, dims)`, be that array.
func AdoptCopies(_ *Context, f *ir.Func) {
	originals := map[*ir.Value]*ir.Value{} // by the allocation of the copy
	dropped := map[*ir.Value]bool{}
	var lastUse map[*ir.Value]*ir.Value
	for loop := range f.Body.All() {
		from, to := copiedBy(loop)
		if from == nil {
			continue
		}
		if lastUse == nil {
			lastUse = lastAccesses(f)
		}
		if last := lastUse[from]; last != nil && last.Block == loop.Body() && isUntouchedBefore(to, loop) {
			originals[to], dropped[loop] = from, true
		}
	}
	if len(originals) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if originals[v] != nil {
			r.Bind(v, r.Map(originals[v]))
		}
		return originals[v] != nil || dropped[v]
	})
}

// copiedBy returns two arrays of its own block if all that a loop does is to copy the whole of one to the other.
func copiedBy(loop *ir.Value) (from, to *ir.Value) {
	if loop.Op != ir.OpFor || !loop.Args[0].IsInt(0) || len(loop.Results) > 0 || len(loop.Body().Values) != 2 || loop.Body().End.Op != ir.OpYield {
		return nil, nil
	}
	load, store := loop.Body().Values[0], loop.Body().Values[1]
	isWhole := func(access *ir.Value) bool {
		buffer := access.Buffer()
		return buffer.Op == ir.OpAlloc && buffer.Block == loop.Block && access.Predicate().IsTrue() &&
			slices.Equal(access.Indices(), []*ir.Value{loop.Index()})
	}
	if load.Op != ir.OpLoad || store.Op != ir.OpStore || store.Stored() != load || !isWhole(load) || !isWhole(store) {
		return nil, nil
	}
	from, to = load.Buffer(), store.Buffer()
	if from.Type != to.Type || from.ID >= to.ID || !sameProduct(loop.Args[1:2], to.Args) {
		return nil, nil
	}
	return from, to
}

// lastAccesses returns the last access to each array that is only ever indexed.
func lastAccesses(f *ir.Func) map[*ir.Value]*ir.Value {
	last, escaped := map[*ir.Value]*ir.Value{}, map[*ir.Value]bool{}
	for v := range f.Body.All() {
		if v.IsAccess() && !escaped[v.Buffer()] {
			last[v.Buffer()] = v
		}
		for _, arg := range v.Args {
			if arg.Op == ir.OpAlloc && v.Op != ir.OpView {
				escaped[arg] = true
				delete(last, arg)
			}
		}
	}
	return last
}

// isUntouchedBefore reports whether only pure operations come between an allocation and a loop of its block.
func isUntouchedBefore(alloc, loop *ir.Value) bool {
	values := loop.Block.Values
	between := values[slices.Index(values, alloc)+1 : slices.Index(values, loop)]
	return !slices.ContainsFunc(between, func(v *ir.Value) bool { return !v.Op.IsPure() })
}
