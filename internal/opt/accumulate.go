package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Accumulate keeps an element that a loop updates over and over, as in y[m] += ..., in a variable, and
// writes it once afterwards. The loop then carries a value, which is often a reduction.
func Accumulate(c *Context, f *ir.Func) {
	// Each round lifts an element out of one loop.
	for accumulateOnce(c, f) {
		Promote(c, f)
	}
}

// cell is the accesses of one loop to one invariant element.
type cell struct {
	loop     *ir.Value
	accesses []*ir.Value
	merge    ir.Op // if they are atomics
	// While the loop is being rewritten:
	value, touched *ir.Value
}

func accumulateOnce(c *Context, f *ir.Func) bool {
	d, uses := NewDependences(f), UseCounts(f)
	cells, owners := map[*ir.Value][]*cell{}, map[*ir.Value]*cell{}
	for loop := range f.Body.All() {
		if loop.Op != ir.OpFor || loop.IsThreads() || loop.Body().Find((*ir.Value).IsThreads) != nil {
			continue
		}
		for _, found := range findCells(c, loop, d, uses) {
			if owners[found.accesses[0]] == nil {
				cells[loop] = append(cells[loop], found)
				for _, access := range found.accesses {
					owners[access] = found
				}
			}
		}
	}
	if len(cells) == 0 {
		return false
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if owner := owners[v]; owner != nil {
			owner.access(r, v)
			return true
		}
		if cells[v] == nil {
			return false
		}
		for _, each := range cells[v] {
			each.open(r)
		}
		r.Copy(v)
		for _, each := range cells[v] {
			each.close(r)
		}
		return true
	})
	return true
}

func findCells(c *Context, loop *ir.Value, d Dependences, uses []int32) []*cell {
	const maxCells = 32
	body := loop.Body()
	effects := EffectsOf(body)
	if effects.Opaque != nil || effects.isVast() || len(effects.Written) == 0 || body.Escape() != nil || c.Module.ExactFailures && mayFail(body) {
		return nil
	}
	var cells []*cell
	var tried []*ir.Value
	for _, write := range effects.Accesses {
		samePlace := func(v *ir.Value) bool { return v.View() == write.View() && slices.Equal(v.Indices(), write.Indices()) }
		if write.Op == ir.OpLoad || body.Defines(write.View()) || slices.ContainsFunc(write.Indices(), body.Defines) ||
			len(tried) == maxCells || slices.ContainsFunc(tried, samePlace) {
			continue
		}
		tried = append(tried, write)
		found, alone := &cell{loop: loop}, true
		for _, other := range effects.Accesses {
			if samePlace(other) {
				found.accesses = append(found.accesses, other)
			} else if alone = d.Distinct(write, other); !alone {
				break
			}
		}
		if alone && (found.mergesAtomics(uses) || found.updatesPlainly()) {
			cells = append(cells, found)
		}
	}
	return cells
}

// mergesAtomics reports whether the accesses are atomics of one kind whose results nothing reads.
func (c *cell) mergesAtomics(uses []int32) bool {
	for _, v := range c.accesses {
		if v.Op != ir.OpAtomic || uses[v.Results[0].ID] > 0 || v.View().Type.Elem.Size() < 4 {
			return false
		}
		op, operand := AtomicOperand(v)
		if op == ir.OpSub {
			op = ir.OpAdd
		}
		if operand == nil || c.merge != ir.OpInvalid && c.merge != op {
			return false
		}
		c.merge = op
	}
	return true
}

// updatesPlainly reports whether the accesses are loads and stores under one invariant predicate.
func (c *cell) updatesPlainly() bool {
	c.merge = ir.OpInvalid
	loop, first := c.loop, c.accesses[0]
	return loop.Schedule() != ir.Parallel && first.View().Type.Elem.Size() >= 4 && !loop.Body().Defines(first.Predicate()) &&
		!slices.ContainsFunc(c.accesses, func(v *ir.Value) bool { return v.Op == ir.OpAtomic || v.Predicate() != first.Predicate() })
}

// place is the element, guarded for a position before or after the loop.
func (c *cell) place(r *ir.Rewriter) ir.Place {
	first := c.accesses[0]
	return r.At(r.Map(first.View()), ir.Safe, r.MapAll(first.Indices())...)
}

func (c *cell) open(r *ir.Rewriter) {
	t := ir.ValueOf(c.accesses[0].View().Type.Elem)
	c.value, c.touched = r.Var(t), r.Var(ir.Bool)
	if c.merge != ir.OpInvalid {
		r.Set(c.value, r.Const(t, ir.Identity(c.merge, t)))
	} else {
		r.Set(c.value, r.Load(c.place(r)))
	}
}

func (c *cell) access(r *ir.Rewriter, v *ir.Value) {
	current, valid := r.Get(c.value), r.Map(v.Predicate())
	switch v.Op {
	case ir.OpLoad:
		r.Bind(v, r.Select(valid, current, r.Zero(v.Type)))
	case ir.OpStore:
		r.Set(c.value, r.Map(v.Stored()))
		r.Set(c.touched, r.Or(r.Get(c.touched), valid))
	default:
		r.Set(c.value, r.Select(valid, r.Inline(v.Body(), current)[0], current))
	}
}

func (c *cell) close(r *ir.Rewriter) {
	r.Site = c.accesses[len(c.accesses)-1].Site
	place, value := c.place(r), r.Get(c.value)
	if c.merge != ir.OpInvalid {
		r.AtomicAs(c.accesses[0].Sharing(), place, func(old *ir.Value) *ir.Value { return Update(r.Builder, c.merge, old, value) })
		return
	}
	// An element that the loop did not store may be another thread's to write.
	stored := r.Get(c.touched)
	if slices.ContainsFunc(c.accesses, func(v *ir.Value) bool { return v.Op == ir.OpStore && v.Block.Owner == c.loop }) {
		stored = r.And(r.Lt(r.Map(c.loop.Args[0]), r.Map(c.loop.Args[1])), r.Map(c.accesses[0].Predicate()))
	}
	place.Valid = r.And(place.Valid, stored)
	r.Store(place, value)
}
