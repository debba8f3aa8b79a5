package mapping

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// One load in flight for each thread leaves much of a GPU's bandwidth unused. So a thread takes several points of a
// short kernel, and does each operation for all of them before the next.
const (
	mostPoints = 4
	// mostInterleaved is the most operations of all those points together.
	mostInterleaved = 800
	mathOperations  = 25
	// shortestLimited is the least extent whose border is a small part of it.
	shortestLimited = 32
)

// interior is the plan for points whose boundary tests all hold.
type interior struct {
	// points is how many a thread takes at once.
	points int
	// geometry has the operations that follow from a point's position, and limits those among them that act only at a border.
	geometry, limits map[*ir.Value]bool
}

func (t *thread) findInterior() interior {
	in := interior{1, map[*ir.Value]bool{}, map[*ir.Value]bool{}}
	if !t.options.Interior {
		return in
	}
	affines := opt.Affines{}
	isKnown := func(v *ir.Value) bool { return t.isFixed(v) || in.geometry[v] }
	isShifted := func(v *ir.Value) bool {
		if v.Type != ir.I32 {
			return false
		}
		terms := affines.Of(v).Terms
		return len(terms) == 1 && terms[0].Factor == 1 &&
			(in.limits[terms[0].Atom] || terms[0].Atom.CountedBy() != nil && opt.MaxTrips(terms[0].Atom.CountedBy()) >= shortestLimited)
	}
	for _, loop := range t.points {
		in.geometry[loop.Index()] = true
	}
	size, isPlain, touchesMemory := 0, true, false
	for _, v := range t.points.operations() {
		switch v.Op {
		case ir.OpCheck:
			in.limits[v] = isKnown(v.Args[0])
			in.geometry[v] = in.limits[v]
		case ir.OpWithin, ir.OpMirror, ir.OpWrap:
			in.limits[v] = in.geometry[v.Args[0]] && isShifted(v.Args[0]) && t.isFixed(v.Args[1]) && v.Args[1].Range.Max >= shortestLimited
		case ir.OpMin, ir.OpMax:
			x, bound := t.limited(v)
			in.limits[v] = in.geometry[x] && isShifted(x) && t.isFixed(bound)
		}
		if !in.limits[v] {
			delete(in.limits, v)
		}
		if v.Op.IsPure() {
			in.geometry[v] = v.Op != ir.OpMath && !slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return !isKnown(x) })
		}
		holds(v, func(x *ir.Value) bool {
			if size++; x.Op == ir.OpMath {
				size += mathOperations
			}
			touchesMemory = touchesMemory || x.IsAccess()
			isPlain = isPlain && !x.IsLoop() && x.Op != ir.OpAlloc && (x.Op != ir.OpCheck || in.limits[x])
			return false
		})
	}
	if t.points.body().End.Op != ir.OpYield {
		return interior{points: 1}
	}
	for isPlain && touchesMemory && in.points < mostPoints && 2*in.points*size <= mostInterleaved {
		in.points *= 2
	}
	return in
}

// limited returns the operands of a min or max, with a fixed one last.
func (t *thread) limited(v *ir.Value) (x, bound *ir.Value) {
	if t.isFixed(v.Args[0]) {
		return v.Args[1], v.Args[0]
	}
	return v.Args[0], v.Args[1]
}

// assume binds an operation to what it gives in the interior, and returns the condition for that.
func (t *thread) assume(r *ir.Rewriter, v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.OpCheck:
		return r.Map(v.Args[0])
	case ir.OpMin, ir.OpMax:
		x, bound := t.limited(v)
		if r.Bind(v, r.Map(x)); v.Op == ir.OpMax {
			x, bound = bound, x
		}
		return t.Le(r.Map(x), r.Map(bound))
	}
	i, n := r.Map(v.Args[0]), r.Map(v.Args[1])
	if v.Op == ir.OpWithin {
		r.Bind(v, t.Bool(true))
		return t.Within(i, n)
	}
	r.Bind(v, i)
	return t.Within(i, t.Max(n, t.Int(0)))
}

// takeInterior emits the points of an item and leaves a scope, if all of them exist and lie in the interior.
func (t *thread) takeInterior(in interior, locate func(k int) ([]*ir.Value, *ir.Value), extents []*ir.Value, done *ir.Value) {
	first, _ := locate(0)
	_, lastExists := locate(in.points - 1)
	t.When(lastExists, func() {
		copies, inside := make([]*ir.Rewriter, in.points), t.Bool(true)
		for k := range copies {
			carried := identities(t.Builder, t.points[0])
			if k == 0 {
				carried = t.getAll(t.totals)
			}
			coordinates, _ := locate(k)
			copies[k] = t.Fork()
			copies[k].Rule = t.alone(copies[k])
			t.points.enter(copies[k], coordinates, carried)
			t.alignWith(copies[0], copies[k], first, coordinates)
		}
		each := func(wanted bool, step func(r *ir.Rewriter, v *ir.Value)) {
			for _, v := range t.points.operations() {
				for _, r := range copies {
					if in.geometry[v] == wanted && t.Reachable() {
						step(r, v)
					}
				}
			}
		}
		each(true, func(r *ir.Rewriter, v *ir.Value) {
			if in.limits[v] {
				inside = t.And(inside, t.assume(r, v))
			} else {
				r.Copy(v)
			}
		})
		t.When(inside, func() {
			t.point(t.rank(first, extents), func() {
				each(false, (*ir.Rewriter).Visit)
				totals := t.points.leave(copies[0])
				for k := 1; k < len(copies) && t.Reachable(); k++ {
					totals = t.combine(t.kernel.Reductions, t.points.leave(copies[k]), totals)
				}
				t.setAll(t.totals, totals)
			})
			t.Break(done)
		})
	})
}

// alignWith states a point's counters in terms of the first point's where they differ by a constant. Equal
// addresses then look equal.
func (t *thread) alignWith(leader, r *ir.Rewriter, first, coordinates []*ir.Value) {
	affines := opt.Affines{}
	for d, loop := range t.points {
		if distance := affines.Of(coordinates[d]).Plus(affines.Of(first[d]), -1); len(distance.Terms) == 0 {
			r.Bind(loop.Index(), t.AddInt(leader.Map(loop.Index()), int(distance.Constant)))
		}
	}
}
