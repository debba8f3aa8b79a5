package opt

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// narrowBorder is the widest border, in iterations, that is cheaper without vectors than with masks and gathers.
const narrowBorder = 2

// SplitBorders divides loops into an interior, where every bounds test, clamp and reflection of an
// affine index is known to do nothing, and the borders, which keep them. The order of iterations stays.
// It splits each outermost parallel loop, and elsewhere the innermost loops.
func SplitBorders(c *Context, f *ir.Func) {
	var current *interior // whose loop is being copied without its tests
	plans := map[*ir.Value]*interior{}
	planSplits(f.Body, plans)
	if len(plans) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if current != nil {
			return current.simplify(r, v)
		}
		in := plans[v]
		if in == nil {
			return false
		}
		c.Remark(v.Site, "borders split off")
		lo, hi := r.Map(v.Args[0]), r.Map(v.Args[1])
		start, end := in.bounds(r, lo, hi)
		// Both borders share one copy of the body: the first round of this loop also runs the interior.
		sides := ir.Counter{Lo: r.Int(0), Hi: r.Int(2), Schedule: ir.Serial}
		r.BindAll(v.Results, r.For(sides, r.MapAll(v.Initial()), func(side *ir.Value, carried []*ir.Value) []*ir.Value {
			first := r.Eq(side, r.Int(0))
			border := ir.CounterOf(v, r.Max(lo, r.Select(first, lo, r.Max(start, end))), r.Min(hi, r.Select(first, start, hi)))
			if in.isNarrow() {
				border.Schedule, border.Reductions = ir.Serial, nil
			}
			carried = r.CopyFor(v, border, carried)
			return r.If(first, func() []*ir.Value {
				current = in
				defer func() { current = nil }()
				return r.CopyFor(v, ir.CounterOf(v, start, end), carried)
			}, func() []*ir.Value { return carried })
		}))
		return true
	})
}

func planSplits(block *ir.Block, plans map[*ir.Value]*interior) {
	for _, v := range block.Values {
		if v.Op == ir.OpFor && (v.IsParallel() || v.Body().Find((*ir.Value).IsLoop) == nil) {
			if in := findInterior(v); in.moves && !IsTiny(v, TinySize) && !isOneStep(v) && MaxTrips(v) > 2*narrowBorder && (v.IsParallel() || len(in.settled) > 1) {
				plans[v] = in
			}
			continue
		}
		for _, inner := range v.Blocks {
			planSplits(inner, plans)
		}
	}
}

// isOneStep reports whether a loop is parallel and a vector or two long. It has no interior to speak of,
// and nothing repeats in it.
func isOneStep(loop *ir.Value) bool {
	const widestVector = 16
	if !loop.IsParallel() {
		return false
	}
	trips, constant := Trips(loop)
	return constant && trips <= widestVector
}

// interior is the iterations of a loop in which its tests have their usual outcome.
type interior struct {
	loop    *ir.Value
	affines Affines
	// conditions are at least zero in the interior. Their only varying term is the loop's counter.
	conditions []Affine
	// settled has the outcome of each test: the operand that it gives, or a truth.
	settled map[*ir.Value]outcome
	moves   bool // some test depends on the counter, or guards an access
	// wraps says that some index is wrapped or reflected, and wrapsOnce that one is at the end of the loop. If none is,
	// most of the loop may be border, as where a small pattern repeats.
	wraps, wrapsOnce bool
}

type outcome struct {
	operand *ir.Value
	truth   bool
}

func findInterior(loop *ir.Value) *interior {
	in := &interior{loop: loop, affines: Affines{}, settled: map[*ir.Value]outcome{}}
	for v := range loop.Body().All() {
		switch {
		case v.IsAccess():
			in.assumeInvariant(v.Predicate())
		case v.Op == ir.OpCheck:
			in.assumeInvariant(v.Args[0])
		case v.Op == ir.OpSelect && v.Type == ir.I32:
			if test, ok := in.settled[v.Args[0]]; ok && test.operand == nil {
				in.settleAs(v, v.Args[2-ir.BoolBits(test.truth)])
			}
		case v.Op.IsPure() && len(v.Args) == 2 && v.Args[0].Type == ir.I32:
			in.consider(v)
		}
	}
	return in
}

// assumeInvariant takes the bounds tests that the whole loop shares, such as its row's, as passed.
func (in *interior) assumeInvariant(condition *ir.Value) {
	if _, done := in.settled[condition]; done {
		return
	}
	switch {
	case condition.Op == ir.OpAnd:
		in.assumeInvariant(condition.Args[0])
		in.assumeInvariant(condition.Args[1])
		in.settled[condition] = outcome{operand: condition}
	case condition.Op == ir.OpWithin && !in.loop.Body().Defines(condition):
		in.consider(condition)
	}
}

func (in *interior) form(v *ir.Value) Affine {
	if !in.loop.Body().Defines(v) {
		return atomOf(v)
	}
	return in.affines.Of(v)
}

func (in *interior) consider(v *ir.Value) {
	x, y := in.form(v.Args[0]), in.form(v.Args[1])
	switch v.Op {
	case ir.OpWithin:
		if in.requireInside(x, y) {
			in.settled[v] = outcome{truth: true}
		}
	case ir.OpMirror, ir.OpWrap, ir.OpRem:
		// A remainder by a small constant is a pattern that repeats, not a border.
		if in.stride(x) != 0 && (v.Op != ir.OpRem || !v.Args[1].IsConst()) && in.requireInside(x, y) {
			in.settleAs(v, v.Args[0])
			in.wraps = true
			in.wrapsOnce = in.wrapsOnce || abs(in.stride(x)) == 1 && mentions(in.loop.Args[1], v.Args[1])
		}
	case ir.OpMin, ir.OpMax:
		small, large := v.Args[0], v.Args[1]
		// The operand that moves with the counter is the usual result.
		if (in.stride(x) != 0) != (v.Op == ir.OpMin) {
			small, large = large, small
		}
		if (in.stride(x) != 0) != (in.stride(y) != 0) && in.requireOrder(in.form(small), in.form(large), 0) {
			in.settleAs(v, map[ir.Op]*ir.Value{ir.OpMin: small, ir.OpMax: large}[v.Op])
		}
	case ir.OpLt, ir.OpLe, ir.OpEq, ir.OpNe:
		in.considerComparison(v, x, y)
	}
}

func (in *interior) settleAs(v, operand *ir.Value) {
	in.settled[v] = outcome{operand: operand}
	in.affines[v] = in.form(operand)
}

// considerComparison handles the tests that programs write by hand, such as j+n >= 0 and j == N-1.
func (in *interior) considerComparison(v *ir.Value, x, y Affine) {
	gap := in.affines.Of(v.Args[1]).Plus(in.affines.Of(v.Args[0]), -1)
	stride := in.stride(gap)
	if stride == 0 || in.isDiagonal(gap) {
		return
	}
	// An index that is compared with a number is tested against an edge, whatever shifts it.
	edge := gap
	if v.Args[0].IsConst() && stride > 0 {
		edge = Affine{Constant: -x.Constant}
	} else if v.Args[1].IsConst() && stride < 0 {
		edge = Affine{Constant: y.Constant}
	}
	nearEnd, known := in.crossing(gap, stride)
	if !known {
		nearEnd, known = in.crossing(edge, stride)
	}
	if !known {
		return
	}
	if below := (stride > 0) != nearEnd; below {
		if in.requireOrder(x, y, int64(ir.BoolBits(v.Op != ir.OpLe))) {
			in.settled[v] = outcome{truth: v.Op != ir.OpEq}
		}
	} else if in.requireOrder(y, x, int64(ir.BoolBits(v.Op != ir.OpLt))) {
		in.settled[v] = outcome{truth: v.Op == ir.OpNe}
	}
}

// crossing guesses whether gap changes sign near the end of the loop or near its start. A wrong guess
// only leaves more iterations to the border.
func (in *interior) crossing(gap Affine, stride int64) (nearEnd, known bool) {
	const nearStart = 64
	_, fixed := gap.Split(in.loop.Body())
	for _, t := range fixed.Terms {
		nearEnd = nearEnd || (t.Factor > 0) != (stride > 0) && mentions(in.loop.Args[1], t.Atom)
	}
	if nearEnd {
		return true, true
	}
	if len(fixed.Terms) == 0 && abs(abs(fixed.Constant/stride)-in.loop.Args[1].Range.Max) <= nearStart/8 {
		return true, true
	}
	return false, fixed.Range().Within(-nearStart, nearStart)
}

// isDiagonal reports whether gap moves with the counter of an outer loop too.
func (in *interior) isDiagonal(gap Affine) bool {
	_, fixed := gap.Split(in.loop.Body())
	return slices.ContainsFunc(fixed.Terms, func(t Term) bool { return t.Atom.CountedBy() != nil })
}

// mentions reports whether atom is a term of a loop's bound.
func mentions(bound, atom *ir.Value) bool {
	const farthest = 4
	return bound.ComesFrom(farthest, func(v *ir.Value) bool { return v == atom })
}

// stride returns how a moves with the counter, also through inner loops that start from it.
func (in *interior) stride(a Affine) int64 {
	least, _ := in.least(a, nil)
	return least.Factor(in.loop.Index())
}

func (in *interior) requireInside(index, extent Affine) bool {
	return in.require(index, extent.Plus(index, -1).plusConstant(-1), Affine{Constant: math.MaxInt32}.Plus(extent, -1))
}

// requireOrder asks for x + margin <= y, with neither having wrapped.
func (in *interior) requireOrder(x, y Affine, margin int64) bool {
	return in.require(y.Plus(x, -1).plusConstant(-margin), x.plusConstant(-math.MinInt32), Affine{Constant: math.MaxInt32}.Plus(y, -1))
}

// require narrows the interior to where all the forms are at least zero, if it can say where that is.
func (in *interior) require(forms ...Affine) bool {
	var conditions []Affine
	for i := 0; i < len(forms); i++ {
		least, ok := in.least(forms[i], &forms)
		if !ok || least.Range().Max < 0 || len(forms) > maxTerms {
			return false
		}
		conditions = append(conditions, least)
	}
	in.moves = true
	for _, condition := range conditions {
		i := slices.IndexFunc(in.conditions, func(known Affine) bool { return slices.Equal(known.Terms, condition.Terms) })
		if i >= 0 {
			in.conditions[i].Constant = min(in.conditions[i].Constant, condition.Constant)
		} else if condition.Range().Min < 0 {
			in.conditions = append(in.conditions, condition)
		}
	}
	return true
}

// least returns the smallest that a can be within one iteration, in terms of the counter and
// invariants. It adds to provisos the forms that must be at least zero for that to hold.
func (in *interior) least(a Affine, provisos *[]Affine) (Affine, bool) {
	const smallRange = 1 << 8
	for range maxTerms {
		varying, _ := a.without(in.loop.Index()).Split(in.loop.Body())
		if len(varying.Terms) == 0 {
			return a, a.isModest()
		}
		t := varying.Terms[len(varying.Terms)-1]
		var extreme Affine
		switch inner := t.Atom.CountedBy(); {
		case inner != nil && t.Factor > 0:
			extreme = in.form(inner.Args[0])
			appendProviso(provisos, extreme, Affine{Constant: math.MaxInt32}.Plus(extreme, -1))
		case inner != nil:
			extreme = in.form(inner.Args[1])
			appendProviso(provisos, extreme, extreme.plusConstant(-math.MinInt32))
			extreme = extreme.plusConstant(-1)
		case !t.Atom.Range.Within(-smallRange, smallRange):
			return a, false
		case t.Factor > 0:
			extreme.Constant = t.Atom.Range.Min
		default:
			extreme.Constant = t.Atom.Range.Max
		}
		if a = a.without(t.Atom).Plus(extreme, t.Factor); !a.isModest() {
			break
		}
	}
	return Affine{}, false
}

// appendProviso records what keeps the bound of an inner loop from having wrapped, unless it cannot.
func appendProviso(provisos *[]Affine, bound, proviso Affine) {
	if provisos != nil && !fitsInt32(bound) {
		*provisos = append(*provisos, proviso)
	}
}

// isNarrow reports whether the borders are a fixed, small number of iterations, given arrays that match the loop.
func (in *interior) isNarrow() bool {
	return in.wraps == in.wrapsOnce && !slices.ContainsFunc(in.conditions, func(condition Affine) bool {
		stride := condition.Factor(in.loop.Index())
		others := len(condition.without(in.loop.Index()).Terms)
		if stride == 0 || condition.Constant > maxFactor {
			return false
		}
		return others > int(ir.BoolBits(stride < 0)) || condition.Constant < -(narrowBorder+1)*abs(stride)
	})
}

// bounds emits where the interior starts and ends. An empty interior may end before it starts.
func (in *interior) bounds(r *ir.Rewriter, lo, hi *ir.Value) (start, end *ir.Value) {
	first, last := r.Convert(ir.I64, lo), r.Convert(ir.I64, hi)
	start, end = first, last
	possible := r.Bool(true)
	for _, condition := range in.conditions {
		stride := condition.Factor(in.loop.Index())
		rest := condition.without(in.loop.Index()).Emit(r, ir.I64)
		switch {
		case stride > 0:
			start = r.Max(start, r.Neg(emitFloorDiv(r.Builder, rest, stride)))
		case stride < 0:
			end = r.Min(end, r.AddInt(emitFloorDiv(r.Builder, rest, -stride), 1))
		default:
			possible = r.And(possible, r.Le(r.Zero(ir.I64), rest))
		}
	}
	start = r.Max(first, r.Min(start, last))
	never := r.IntOf(ir.I64, math.MinInt32)
	end = r.Select(possible, r.Max(end, never), never)
	return r.Convert(ir.I32, start), r.Convert(ir.I32, end)
}

func emitFloorDiv(b *ir.Builder, x *ir.Value, positive int64) *ir.Value {
	if positive > 1 {
		x = b.Select(b.Lt(x, b.Zero(x.Type)), b.AddInt(x, int(1-positive)), x)
	}
	return b.Div(x, b.IntOf(x.Type, positive))
}

// simplify is the rewrite rule for the interior's copy of the body.
func (in *interior) simplify(r *ir.Rewriter, v *ir.Value) bool {
	if v.IsAccess() || v.Op == ir.OpCheck {
		condition := v.Args[0]
		if v.IsAccess() {
			condition = v.Predicate()
		}
		// The condition may be defined outside the loop, where the borders still need all of it.
		general := r.Map(condition)
		r.Bind(condition, in.remainder(r, condition, map[*ir.Value]*ir.Value{}))
		r.Copy(v)
		r.Bind(condition, general)
		return true
	}
	switch settled, ok := in.settled[v]; {
	case !ok || settled.operand == v:
		return false
	case settled.operand != nil:
		r.Bind(v, r.Map(settled.operand))
	default:
		r.Bind(v, r.Bool(settled.truth))
	}
	return true
}

// remainder returns what is left to test of a conjunction, whose parts may be shared.
func (in *interior) remainder(r *ir.Rewriter, condition *ir.Value, done map[*ir.Value]*ir.Value) *ir.Value {
	settled, ok := in.settled[condition]
	switch {
	case !ok:
		return r.Map(condition)
	case condition.Op == ir.OpAnd:
		if done[condition] == nil {
			done[condition] = r.And(in.remainder(r, condition.Args[0], done), in.remainder(r, condition.Args[1], done))
		}
		return done[condition]
	default:
		return r.Bool(settled.truth)
	}
}
