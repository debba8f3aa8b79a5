package lower

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
)

// This file moves tests of indices to the entry of the program. An index that is made of counters and sizes has
// limits that follow from the arguments. If those are inside the array now, the program is specialised on that.

// limits is the least and the greatest value of an int, as i64 functions of the program's arguments.
type limits struct {
	least, most *ir.Value
	// exact is the condition under which no operation on the way has wrapped around.
	exact *ir.Value
}

// staysInside reports whether an index is certain to be inside an extent.
func (l *lowerer) staysInside(index, extent *ir.Value) bool {
	b := l.b
	if inside := b.Within(index, extent); inside.IsConst() || !l.onEntry(extent) {
		return inside.IsTrue()
	}
	r := l.limitsOf(index, 0)
	return l.assume(b.And(r.exact, b.And(b.Le(b.Zero(ir.I64), r.least), b.Lt(r.most, b.Convert(ir.I64, extent)))))
}

// periodicIndex returns mod(i + n, n) as periodize(i, n) where the two are equal, and otherwise nil. Away from the
// borders that is plain i.
func (l *lowerer) periodicIndex(fn *numeric.Func, args []number) *ir.Value {
	if fn.Name != "mod" || args[0].Elem != array.Int32 || args[1].Elem != array.Int32 || !l.onEntry(args[1].Re) {
		return nil
	}
	b, x, n := l.b, args[0].Re, args[1].Re
	i := l.without(x, n, 0)
	if i == nil {
		return nil
	}
	r := l.limitsOf(x, 0)
	if !l.assume(b.And(r.exact, b.And(b.Le(b.Zero(ir.I64), r.least), b.Lt(b.Int(0), n)))) {
		return nil
	}
	return b.Wrap(i, n)
}

// without returns a sum less one of its terms, or nil if it has no such term.
func (l *lowerer) without(sum, term *ir.Value, depth int) *ir.Value {
	const maxDepth = 4
	switch {
	case sum == term:
		return l.b.Int(0)
	case sum.IsConst() && term.IsConst() && term.Int > maxFixedExtent && max(sum.Int-term.Int, term.Int-sum.Int) < term.Int/2:
		return l.b.Sub(sum, term)
	case depth == maxDepth || sum.Op != ir.OpAdd && sum.Op != ir.OpSub:
		return nil
	}
	if rest := l.without(sum.Args[0], term, depth+1); rest != nil {
		return l.b.Binary(sum.Op, rest, sum.Args[1])
	}
	if rest := l.without(sum.Args[1], term, depth+1); rest != nil && sum.Op == ir.OpAdd {
		return l.b.Add(sum.Args[0], rest)
	}
	return nil
}

func (l *lowerer) limitsOf(v *ir.Value, depth int) limits {
	r, known := l.assumed.limits[v]
	if !known {
		r = l.deriveLimits(v, depth)
		l.assumed.limits[v] = r
	}
	return r
}

func (l *lowerer) deriveLimits(v *ir.Value, depth int) limits {
	const maxDepth = 24
	b := l.b
	wide := func(n int64) *ir.Value { return b.IntOf(ir.I64, n) }
	operation, combines := limitRules[v.Op]
	loop, operands := v.CountedBy(), v.Args
	switch {
	case l.onEntry(v):
		return limits{b.Convert(ir.I64, v), b.Convert(ir.I64, v), b.Bool(true)}
	case loop == nil && !combines || depth == maxDepth:
		return limits{wide(v.Range.Min), wide(v.Range.Max), b.Bool(true)}
	case loop != nil:
		operands = loop.Args[:2]
	}
	x, y := l.limitsOf(operands[0], depth+1), l.limitsOf(operands[len(operands)-1], depth+1)
	exact := b.And(x.exact, y.exact)
	if loop != nil {
		return limits{x.least, b.AddInt(y.most, -1), exact}
	}
	least, most := operation(b, x, y)
	return limits{least, most, b.And(exact, b.And(b.Le(wide(math.MinInt32), least), b.Le(most, wide(math.MaxInt32))))}
}

// limitRules gives the limits of an operation from those of its first and last operands.
var limitRules = map[ir.Op]func(b *ir.Builder, x, y limits) (least, most *ir.Value){
	ir.OpAdd: func(b *ir.Builder, x, y limits) (_, _ *ir.Value) {
		return b.Add(x.least, y.least), b.Add(x.most, y.most)
	},
	ir.OpSub: func(b *ir.Builder, x, y limits) (_, _ *ir.Value) {
		return b.Sub(x.least, y.most), b.Sub(x.most, y.least)
	},
	ir.OpNeg: func(b *ir.Builder, x, _ limits) (_, _ *ir.Value) { return b.Neg(x.most), b.Neg(x.least) },
	ir.OpMin: func(b *ir.Builder, x, y limits) (_, _ *ir.Value) {
		return b.Min(x.least, y.least), b.Min(x.most, y.most)
	},
	ir.OpMax: func(b *ir.Builder, x, y limits) (_, _ *ir.Value) {
		return b.Max(x.least, y.least), b.Max(x.most, y.most)
	},
	ir.OpMul: func(b *ir.Builder, x, y limits) (_, _ *ir.Value) {
		p, q, r, s := b.Mul(x.least, y.least), b.Mul(x.least, y.most), b.Mul(x.most, y.least), b.Mul(x.most, y.most)
		return b.Min(b.Min(p, q), b.Min(r, s)), b.Max(b.Max(p, q), b.Max(r, s))
	},
}
