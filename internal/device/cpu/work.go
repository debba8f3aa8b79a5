package cpu

import (
	"cmp"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// Work is counted in simple operations on one lane.
const (
	// guessedTrips stands for the length of an inner loop that is not known before the launch.
	guessedTrips = 32
	// guessedRounds is the same for a `while`. Too few would leave a long one on one thread, and too many cost microseconds.
	guessedRounds = 256
	mathWork      = 30
	divisionWork  = 6
	// scalarWork is what an operation costs without vectors.
	scalarWork = 4
)

func ownWork(v *ir.Value) float64 {
	switch v.Op {
	case ir.OpMath:
		return mathWork
	case ir.OpDiv, ir.OpRem, ir.OpSqrt:
		return divisionWork
	case ir.OpAtomic, ir.OpAlloc:
		return scalarWork * scalarWork
	case ir.OpCall:
		return scalarWork * guessedTrips * float64(v.Callee().Body.Size())
	default:
		return 1
	}
}

// mostWork bounds the operations that v runs. A `loop` or a call has no bound.
func mostWork(v *ir.Value) float64 {
	const endless = 1e18
	work := ownWork(v)
	for _, block := range v.Blocks {
		for _, inner := range block.Values {
			work += mostWork(inner)
		}
	}
	switch v.Op {
	case ir.OpFor:
		return min(work*float64(opt.MaxTrips(v)), endless)
	case ir.OpLoop, ir.OpCall:
		return endless
	default:
		return work
	}
}

// estimateWork emits, before a loop, about how many operations it will run.
func estimateWork(r *ir.Rewriter, loop *ir.Value) *ir.Value {
	return (&estimator{r: r, launched: loop, weigh: ownWork}).of(loop)
}

// estimator emits, as an f64 before the launched loop, the weights of the operations that it will run.
type estimator struct {
	r        *ir.Rewriter
	launched *ir.Value
	weigh    func(*ir.Value) float64
	// hasGuessed says that the length of some loop is not known.
	hasGuessed bool
}

func (e *estimator) of(v *ir.Value) *ir.Value {
	r := e.r
	fixed, work := e.weigh(v), r.Zero(ir.F64)
	for _, block := range v.Blocks {
		for _, inner := range block.Values {
			if len(inner.Blocks) > 0 {
				work = r.Add(work, e.of(inner))
			} else {
				fixed += e.weigh(inner)
			}
		}
	}
	work = r.Add(work, r.Float(ir.F64, fixed))
	if !v.IsLoop() || work.IsConst() && work.Float() == 0 {
		return work
	}
	if v.Op == ir.OpFor {
		lo, hi := v.Args[0], v.Args[1]
		u := usualValues{r, e.launched, map[*ir.Value]*ir.Value{}}
		var trips *ir.Value
		if k := slices.Index(hi.Args, lo); hi.Op == ir.OpAdd && k >= 0 {
			trips = u.of(hi.Args[1-k])
		} else if first, end := u.of(lo), u.of(hi); first != nil && end != nil {
			trips = r.Sub(end, first)
		}
		if trips != nil {
			return r.Mul(work, r.Greater(trips, r.Zero(ir.F64)))
		}
	}
	if e.hasGuessed = true; v.Op == ir.OpLoop {
		return r.Mul(work, r.Float(ir.F64, guessedRounds))
	}
	return r.Mul(work, r.Float(ir.F64, guessedTrips))
}

// usualValues emits, as f64 before the launched loop, about what the counts in it are on average.
type usualValues struct {
	r        *ir.Rewriter
	launched *ir.Value
	known    map[*ir.Value]*ir.Value
}

// averaged are the operations whose usual value follows from those of their operands.
var averaged = []ir.Op{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpMin, ir.OpMax}

// of returns nil for a count that depends on data.
func (u usualValues) of(count *ir.Value) *ir.Value {
	const mostValues = 64
	usual, done := u.known[count]
	if !done && len(u.known) < mostValues {
		u.known[count] = nil
		usual = u.derive(count)
		u.known[count] = usual
	}
	return usual
}

func (u usualValues) derive(count *ir.Value) *ir.Value {
	r, op, operands := u.r, count.Op, count.Args
	switch loop := count.CountedBy(); {
	case !u.launched.Body().Defines(count):
		return r.Convert(ir.F64, r.Map(count))
	case loop != nil:
		op, operands = ir.OpSelect, loop.Args[:2]
	case op == ir.OpSelect:
		operands = operands[1:]
	case !slices.Contains(averaged, op):
		return nil
	}
	switch x, y := u.of(operands[0]), u.of(operands[1]); {
	case x == nil || y == nil:
		if op == ir.OpMin || op == ir.OpMax {
			return cmp.Or(x, y)
		}
		return nil
	case op == ir.OpSelect:
		return r.Mul(r.Add(x, y), r.Float(ir.F64, 0.5))
	default:
		return r.Binary(op, x, y)
	}
}

// isForeseeable reports whether the lengths of all loops in a loop follow from counters and invariants.
func isForeseeable(loop *ir.Value) bool {
	known := map[*ir.Value]bool{}
	isUnknown := func(v *ir.Value) bool { return loop.Body().Defines(v) && !known[v] && v.CountedBy() == nil }
	for v := range loop.Body().All() {
		if v.Op == ir.OpLoop || v.Op == ir.OpCall || v.Op == ir.OpFor && slices.ContainsFunc(v.Args[:2], isUnknown) {
			return false
		}
		known[v] = slices.Contains(averaged, v.Op) && !slices.ContainsFunc(v.Args, isUnknown)
	}
	return true
}
