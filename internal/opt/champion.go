package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// CarryChampions handles a search such as `if x[k] > x[best], best = k`. The loop carries x[best] along with
// best, which takes a load, and the wait for it, out of every round.
func CarryChampions(_ *Context, f *ir.Func) {
	aliases := NewAliases(f)
	searches := map[*ir.Value]*search{} // by loop
	replaced := map[*ir.Value]*search{} // by the load or the bounds test that goes
	for loop := range f.Body.All() {
		if loop.Op != ir.OpFor || loop.Body().End.Op != ir.OpYield {
			continue
		}
		for k := range loop.Carried() {
			if s := matchSearch(loop, k, aliases); s != nil && searches[loop] == nil {
				searches[loop], replaced[s.champion] = s, s
				if test := s.settledTest(); test != nil {
					replaced[test] = s
				}
			}
		}
	}
	if len(searches) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		switch s := replaced[v]; {
		case searches[v] != nil:
			searches[v].emit(r)
		case s == nil:
			return false
		case v == s.champion:
			r.Bind(v, s.carried)
		default:
			r.Bind(v, r.Bool(true))
		}
		return true
	})
}

// search is a loop that carries an index, and either keeps it or replaces it by the challenger's.
type search struct {
	loop                 *ir.Value
	position, dimension  int
	champion, challenger *ir.Value // loads
	carried              *ir.Value // the champion's value, while the loop is being rewritten
}

func matchSearch(loop *ir.Value, position int, aliases *Aliases) *search {
	body, best := loop.Body(), loop.Carried()[position]
	next := body.End.Args[position]
	if best.Type != ir.I32 || next.Op != ir.OpSelect || !slices.Contains(next.Args[1:], best) {
		return nil
	}
	other := next.Args[2-slices.Index(next.Args[1:], best)]
	isLoad := func(v *ir.Value) bool {
		return v.Op == ir.OpLoad && onlyBoundsTests(v.Predicate(), v) && !body.Defines(v.View())
	}
	for _, champion := range body.Values {
		if !isLoad(champion) || !slices.Contains(champion.Indices(), best) || EffectsOf(body).MayWrite(champion.Buffer(), aliases) {
			continue
		}
		s := &search{loop: loop, position: position, dimension: slices.Index(champion.Indices(), best), champion: champion}
		wanted := slices.Clone(champion.Indices())
		if slices.ContainsFunc(slices.Delete(slices.Clone(wanted), s.dimension, s.dimension+1), body.Defines) {
			continue
		}
		wanted[s.dimension] = other
		at := slices.IndexFunc(body.Values, func(v *ir.Value) bool {
			return isLoad(v) && v.View() == champion.View() && slices.Equal(v.Indices(), wanted)
		})
		if at >= 0 && body.Values[at] != champion {
			s.challenger = body.Values[at]
			return s
		}
	}
	return nil
}

// settledTest returns the test that the champion is inside the array, if it always holds: the first one is
// inside, and every challenger was read without a predicate.
func (s *search) settledTest() *ir.Value {
	first, extent := s.loop.Initial()[s.position], s.champion.View().Extents()[s.dimension]
	if first.Range.Min < 0 || !ir.IsLess(first, extent) || !s.challenger.Predicate().IsTrue() {
		return nil
	}
	return s.loop.Body().Find(func(v *ir.Value) bool {
		return v.Op == ir.OpWithin && v.Args[0] == s.loop.Carried()[s.position] && v.Args[1] == extent
	})
}

func (s *search) emit(r *ir.Rewriter) {
	loop, own := s.loop, len(s.loop.Carried())
	initial := r.MapAll(loop.Initial())
	r.BindAll(loop.Carried(), initial)
	first := r.Load(r.At(r.Map(s.champion.View()), ir.Safe, r.MapAll(s.champion.Indices())...))
	counter := ir.Counter{Lo: r.Map(loop.Args[0]), Hi: r.Map(loop.Args[1]), Schedule: loop.Schedule()}
	r.BindAll(loop.Results, r.For(counter, append(initial, first), func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		s.carried = carried[own]
		next := r.Inline(loop.Body(), append([]*ir.Value{i}, carried[:own]...)...)
		if !r.Reachable() {
			return nil
		}
		choice, arms := loop.Body().End.Args[s.position], []*ir.Value{r.Map(s.challenger), s.carried}
		if choice.Args[1] == loop.Carried()[s.position] {
			slices.Reverse(arms)
		}
		return append(next, r.Select(r.Map(choice.Args[0]), arms[0], arms[1]))
	}))
}
