package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Forward replaces a load by the value that the element is known to hold: from an earlier load or
// store, or zero in a fresh buffer. It also drops a store that is overwritten before anything reads it.
func Forward(c *Context, f *ir.Func) {
	fw := forwarder{Dependences: NewDependences(f), exact: c.Module.ExactFailures, origin: map[*ir.Value]*ir.Value{}}
	fw.block(f.Body, memory{})
	if len(fw.origin) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		origin, found := fw.origin[v]
		switch {
		case !found:
			return false
		case v.Op == ir.OpStore:
		case origin.Op == ir.OpAlloc:
			r.Bind(v, r.Zero(v.Type))
		case origin.Op == ir.OpStore:
			r.Bind(v, r.Select(r.Map(v.Predicate()), r.Map(origin.Stored()), r.Zero(v.Type)))
		default:
			r.Bind(v, r.Select(r.Map(v.Predicate()), r.Map(origin), r.Zero(v.Type)))
		}
		return true
	})
}

type forwarder struct {
	Dependences
	exact bool
	// origin has, for a load, the load, store or zeroed allocation that gives its value, and for a dead
	// store the one that overwrites it.
	origin map[*ir.Value]*ir.Value
}

// memory is what is known at a point. Its lists are short, which keeps the pass linear.
type memory struct {
	known  []*ir.Value // loads and stores whose element still holds their value
	zeroed []*ir.Value // allocations that nothing has written
	unread []*ir.Value // stores of the current block that nothing may have read
}

const memoryWindow = 48

func remember(list []*ir.Value, v *ir.Value) []*ir.Value {
	return append(list[max(0, len(list)-memoryWindow):], v)
}

// covers reports whether the earlier access reached the element whenever the later one does.
func covers(earlier, later *ir.Value) bool {
	return earlier.View() == later.View() && slices.Equal(earlier.Indices(), later.Indices()) &&
		(earlier.Predicate() == later.Predicate() || earlier.Predicate().IsTrue())
}

func (fw *forwarder) block(block *ir.Block, m memory) {
	for _, v := range block.Values {
		switch {
		case v.Op == ir.OpLoad:
			fw.load(&m, v)
		case v.IsAccess():
			fw.write(&m, v)
		case len(v.Blocks) > 0:
			fw.construct(&m, v)
		case isOpaque(v):
			m = memory{}
		case v.Op == ir.OpAlloc && v.Int != 0:
			m.zeroed = remember(m.zeroed, v)
		}
		if fw.exact && canFail(v) {
			m.unread = nil
		}
	}
}

func (fw *forwarder) load(m *memory, v *ir.Value) {
	if i := slices.IndexFunc(m.known, func(earlier *ir.Value) bool { return covers(earlier, v) }); i >= 0 {
		fw.origin[v] = m.known[i]
	} else if slices.Contains(m.zeroed, v.Buffer()) {
		fw.origin[v] = v.Buffer()
	} else {
		m.known = remember(m.known, v)
		m.unread = slices.DeleteFunc(m.unread, func(store *ir.Value) bool { return !fw.Distinct(store, v) })
	}
}

func (fw *forwarder) write(m *memory, v *ir.Value) {
	overlaps := func(other *ir.Value) bool { return !fw.Distinct(other, v) }
	m.known = slices.DeleteFunc(m.known, overlaps)
	m.zeroed = slices.DeleteFunc(m.zeroed, func(buffer *ir.Value) bool { return fw.aliases.May(buffer, v.Buffer()) })
	if v.Op == ir.OpAtomic {
		m.unread = slices.DeleteFunc(m.unread, overlaps)
		return
	}
	m.unread = slices.DeleteFunc(m.unread, func(store *ir.Value) bool {
		if covers(v, store) {
			fw.origin[store] = v
		}
		return fw.origin[store] != nil
	})
	m.unread = remember(m.unread, v)
	if keepsValue(v) {
		m.known = remember(m.known, v)
	}
}

// keepsValue reports whether loading the element of a store would give the stored value, and not its low bits.
func keepsValue(store *ir.Value) bool {
	elem := store.View().Type.Elem
	return elem.Size() >= 4 || store.Stored().Range.Within(ir.ElemRange(elem).Min, ir.ElemRange(elem).Max)
}

func (fw *forwarder) construct(m *memory, v *ir.Value) {
	effects := EffectsOf(v.Blocks...)
	inside := func() memory { return memory{known: slices.Clone(m.known), zeroed: slices.Clone(m.zeroed)} }
	after := inside()
	after.known = slices.DeleteFunc(after.known, func(a *ir.Value) bool { return effects.MayWrite(a.Buffer(), fw.aliases) })
	after.zeroed = slices.DeleteFunc(after.zeroed, func(buffer *ir.Value) bool { return effects.MayWrite(buffer, fw.aliases) })
	// An iteration of a parallel loop sees no other's stores, so it starts from what held before the loop.
	if v.IsLoop() && (!v.IsParallel() || !effects.arePlain()) {
		*m = after
	}
	for _, block := range v.Blocks {
		fw.block(block, inside())
	}
	*m = after
}
