package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// CarryRecurrences passes what one iteration stores to the next one, which reads it, in a register, as for
// y[k] = a*y[k-1] + x[k]. The trip through memory would otherwise be part of every step. Older values,
// such as y[k-2] and x[k-1], move along from register to register.
func CarryRecurrences(_ *Context, f *ir.Func) {
	d := NewDependences(f)
	var handovers []Handover
	for loop := range f.Body.All() {
		if loop.Op != ir.OpFor || loop.IsParallel() || loop.Body().End.Op != ir.OpYield {
			continue
		}
		effects, first := EffectsOf(loop.Body()), len(handovers)
		for _, store := range loop.Body().Values {
			if store.Op != ir.OpStore || effects.Opaque != nil || effects.isVast() || !d.isOnlyWriter(store, loop, effects) {
				continue
			}
			for _, load := range effects.Accesses {
				if load.Op == ir.OpLoad && load.View() == store.View() && d.trails(load, store, loop) {
					handovers = append(handovers, Handover{loop, load, store.Stored()})
				}
			}
		}
		if len(handovers) > first {
			handovers = append(handovers, d.findDelays(loop, effects, handovers[first:])...)
		}
	}
	CarryHandovers(f, handovers, func(r *ir.Rewriter, load *ir.Value) *ir.Value {
		indices := make([]*ir.Value, len(load.Indices()))
		for k, index := range load.Indices() {
			indices[k] = d.affines.Of(index).Emit(r, ir.I32)
		}
		return r.Load(r.At(r.Map(load.View()), ir.Safe, indices...))
	})
}

// findDelays returns the loads that read what another did an iteration before, if that cannot have changed since.
func (d Dependences) findDelays(loop *ir.Value, effects Effects, stored []Handover) (delays []Handover) {
	const mostDelays = 8
	var settled []*ir.Value
	for _, h := range stored {
		settled = append(settled, h.Read)
	}
	for _, v := range effects.Accesses {
		if !effects.MayWrite(v.Buffer(), d.aliases) {
			settled = append(settled, v)
		}
	}
	for k := 0; k < len(settled); k++ {
		ahead := settled[k]
		if ahead.Block != loop.Body() || loop.Body().Defines(ahead.View()) || !onlyBoundsTests(ahead.Predicate(), ahead) {
			continue
		}
		for _, load := range effects.Accesses {
			isCarried := func(h Handover) bool { return h.Read == load }
			if load.Op == ir.OpLoad && load.View() == ahead.View() && len(delays) < mostDelays && d.trails(load, ahead, loop) &&
				!slices.ContainsFunc(delays, isCarried) && !slices.ContainsFunc(stored, isCarried) {
				delays, settled = append(delays, Handover{loop, load, ahead}), append(settled, load)
			}
		}
	}
	return delays
}

// isOnlyWriter reports whether a store keeps its whole value wherever it is inside an array that nothing else in the loop writes.
func (d Dependences) isOnlyWriter(store, loop *ir.Value, effects Effects) bool {
	return store.View().Type.Elem.Size() >= 4 && onlyBoundsTests(store.Predicate(), store) && !loop.Body().Defines(store.View()) &&
		!slices.ContainsFunc(effects.Accesses, func(v *ir.Value) bool {
			return v != store && v.Op != ir.OpLoad && d.aliases.May(v.Buffer(), store.Buffer())
		})
}

// trails reports whether a load reads the element of another access one iteration earlier.
func (d Dependences) trails(load, ahead, loop *ir.Value) bool {
	moves := false
	for k, index := range ahead.Indices() {
		written := d.affines.Of(index)
		step := written.Factor(loop.Index())
		gap := written.Plus(d.affines.Of(load.Indices()[k]), -1)
		if varying, _ := written.without(loop.Index()).Split(loop.Body()); len(varying.Terms)+len(gap.Terms) > 0 || gap.Constant != step {
			return false
		}
		moves = moves || step != 0
	}
	return moves
}

// Handover is a read in a `for` that gives, from the second iteration on, a value of the iteration before.
type Handover struct {
	Loop, Read, From *ir.Value
}

// CarryHandovers replaces each read by a carried value. First emits what the read gives in the first
// iteration, with the loop's parameters bound; it runs only if the loop does.
func CarryHandovers(f *ir.Func, handovers []Handover, first func(r *ir.Rewriter, read *ir.Value) *ir.Value) {
	if len(handovers) == 0 {
		return
	}
	byLoop, carriers := map[*ir.Value][]Handover{}, map[*ir.Value]*ir.Value{}
	for _, h := range handovers {
		byLoop[h.Loop] = append(byLoop[h.Loop], h)
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if carrier := carriers[v]; carrier != nil {
			if v.Op == ir.OpLoad {
				carrier = r.Select(r.Map(v.Predicate()), carrier, r.Zero(v.Type))
			}
			r.Bind(v, carrier)
			return true
		}
		if byLoop[v] == nil {
			return false
		}
		counter, own := ir.Counter{Lo: r.Map(v.Args[0]), Hi: r.Map(v.Args[1]), Schedule: min(v.Schedule(), ir.Serial)}, len(v.Carried())
		skip := func() []*ir.Value { return r.MapAll(v.Initial()) }
		r.BindAll(v.Results, r.If(r.Lt(counter.Lo, counter.Hi), func() []*ir.Value {
			initial := skip()
			r.BindAll(v.Body().Params, append([]*ir.Value{counter.Lo}, initial...))
			for _, h := range byLoop[v] {
				initial = append(initial, first(r, h.Read))
			}
			return r.For(counter, initial, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
				for k, h := range byLoop[v] {
					carriers[h.Read] = carried[own+k]
				}
				next := r.Inline(v.Body(), append([]*ir.Value{i}, carried[:own]...)...)
				for _, h := range byLoop[v] {
					next = append(next, r.Map(h.From))
				}
				return next
			})[:own]
		}, skip))
		return true
	})
}
