package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// MergeStores moves the stores that the sides of a branch make to one element behind it, in a parallel loop. Vectors
// then blend the values and store once, without a mask. A short branch that stores on some paths only writes the
// old value back on the others, if no other iteration touches the element.
func MergeStores(c *Context, f *ir.Func) {
	if c.Module.ExactFailures {
		return
	}
	s := storeMerger{Dependences: NewDependences(f), isCalled: c.IsCalled(f), after: map[*ir.Value][]*mergedStore{}, of: map[*ir.Value]*mergedStore{}}
	for v := range f.Body.All() {
		if v.Op == ir.OpIf && v.Int == 0 && v.Block.Owner != nil && v.Block.Owner.IsParallel() {
			s.plan(v)
		}
	}
	if len(s.after) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if element := s.of[v]; element != nil {
			r.Set(element.value, r.Select(r.Or(r.Bool(element.always), r.Map(v.Predicate())), r.Map(v.Stored()), r.Get(element.value)))
			return true
		}
		if s.after[v] == nil {
			return false
		}
		for _, element := range s.after[v] {
			if element.value = r.Var(element.store.Stored().Type); !element.always {
				r.Set(element.value, r.Load(element.place(r)))
			}
		}
		r.Copy(v)
		for _, element := range s.after[v] {
			r.Site = element.store.Site
			r.Store(element.place(r), r.Get(element.value))
		}
		return true
	})
	Promote(c, f)
}

type storeMerger struct {
	Dependences
	isCalled bool
	after    map[*ir.Value][]*mergedStore // by branch
	of       map[*ir.Value]*mergedStore   // by store
}

// mergedStore is an element that is stored after a branch.
type mergedStore struct {
	store  *ir.Value // the first of those that it replaces
	always bool
	value  *ir.Value // a variable
}

func (e *mergedStore) place(r *ir.Rewriter) ir.Place {
	if e.always {
		return r.MapPlace(e.store)
	}
	return r.At(r.Map(e.store.View()), ir.Safe, r.MapAll(e.store.Indices())...) // the predicate may rest on the condition
}

func (s *storeMerger) plan(branch *ir.Value) {
	const maxAccesses, shortBranch = 128, 8
	effects := EffectsOf(branch.Blocks...)
	if effects.Opaque != nil || len(effects.Accesses) > maxAccesses || branch.Blocks[0].Escape() != nil || branch.Blocks[1].Escape() != nil {
		return
	}
	for _, store := range effects.Accesses {
		isInside := func(v *ir.Value) bool { return branch.Blocks[0].Defines(v) || branch.Blocks[1].Defines(v) }
		if store.Op != ir.OpStore || s.of[store] != nil || slices.ContainsFunc(store.Args[:len(store.Args)-1], isInside) {
			continue
		}
		always, ever, ok := s.follow(branch, store, false)
		if !ok || !ever || !always && (branch.Blocks[0].Size()+branch.Blocks[1].Size() > shortBranch || !s.mayWriteBack(branch, store)) {
			continue
		}
		element := &mergedStore{store: store, always: always}
		s.after[branch] = append(s.after[branch], element)
		for _, other := range effects.Accesses {
			if isSameStore(store, other) {
				s.of[other] = element
			}
		}
	}
}

func isSameStore(x, y *ir.Value) bool {
	return y.Op == ir.OpStore && slices.Equal(x.Args[:len(x.Args)-1], y.Args[:len(y.Args)-1])
}

// follow reports whether all and whether some of the paths through an operation make a store, given whether some path
// has before. It is not ok if any other write may meet the store, or any read may come after it.
func (s *storeMerger) follow(v, store *ir.Value, before bool) (always, ever, ok bool) {
	switch {
	case isSameStore(store, v):
		return true, true, true
	case v.IsAccess():
		return false, false, v.Op == ir.OpLoad && !before || s.Distinct(store, v)
	}
	always = v.Op == ir.OpIf
	for _, block := range v.Blocks {
		all, some := false, false
		for _, inner := range block.Values {
			a, e, fine := s.follow(inner, store, before || some)
			if !fine || e && v.Op != ir.OpIf {
				return false, false, false
			}
			all, some = all || a, some || e
		}
		always, ever = always && all, ever || some
	}
	return always, ever, true
}

// mayWriteBack reports whether the iterations around a branch each have an element to themselves, side by side.
func (s *storeMerger) mayWriteBack(branch, store *ir.Value) bool {
	loop, indices := branch.Block.Owner, store.Indices()
	if last := len(indices) - 1; last > 0 && store.View().Extents()[last].Range.Max <= MaxChannels {
		indices = indices[:last]
	}
	if len(indices) == 0 || s.isCalled {
		return false
	}
	moving, _ := s.affines.Of(indices[len(indices)-1]).Split(loop.Body())
	return slices.Equal(moving.Terms, []Term{{loop.Index(), 1}}) && !slices.ContainsFunc(indices[:len(indices)-1], loop.Body().Defines) && s.isPrivate(store)
}
