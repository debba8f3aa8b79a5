package kernel

import (
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
)

var samples = flag.Int("samples", 150, "random operands for each range of each function")

var floatTypes = []ir.Type{ir.F32, ir.F64}

func evaluate(f ir.MathFunc, t ir.Type, x, y float64) float64 {
	return Eval(f, t, ir.FloatBits(t, x), ir.FloatBits(t, y)).Float(t)
}

func roundTo(t ir.Type, x float64) float64 { return ir.FloatBits(t, x).Float(t) }

func pick(t ir.Type, single, double float64) float64 {
	if t == ir.F32 {
		return single
	}
	return double
}

// A sampler draws the operands of one trial.
type sampler func(r *rand.Rand, t ir.Type) (x, y float64)

func between(low, high float64) sampler {
	return func(r *rand.Rand, _ ir.Type) (float64, float64) {
		return low + (high-low)*r.Float64(), low + (high-low)*r.Float64()
	}
}

// anyBits covers every exponent evenly.
func anyBits(r *rand.Rand, t ir.Type) (x, y float64) {
	return ir.Bits(r.Uint64()).Float(t), ir.Bits(r.Uint64()).Float(t)
}

func subnormal(r *rand.Rand, t ir.Type) (x, y float64) {
	draw := func() float64 { return ir.Bits(r.Uint64() >> (int(pick(t, 40, 11)) + r.IntN(20))).Float(t) }
	return draw(), draw()
}

// near approaches a point from both sides, at every scale.
func near(point float64) sampler {
	return func(r *rand.Rand, t ir.Type) (float64, float64) {
		return point + math.Ldexp(2*r.Float64()-1, -r.IntN(int(pick(t, 24, 53)))), 0
	}
}

// exponents spans the results of an exponential, from underflow to overflow.
func exponents(scale float64) sampler {
	return func(r *rand.Rand, t ir.Type) (float64, float64) {
		return (2*r.Float64() - 1) * pick(t, 152, 1077) * scale, 0
	}
}

func quarterTurns(r *rand.Rand, t ir.Type) (x, y float64) {
	return float64(r.Int64N(2<<r.IntN(int(pick(t, 24, 50))))) * math.Pi / 2, 0
}

// powers picks the exponent so that results span the whole range.
func powers(base sampler) sampler {
	return func(r *rand.Rand, t ir.Type) (float64, float64) {
		x, _ := base(r, t)
		result, _ := exponents(1)(r, t)
		return math.Abs(x), result / math.Log2(math.Abs(roundTo(t, x)))
	}
}

func smallPowers(base sampler) sampler {
	return func(r *rand.Rand, t ir.Type) (float64, float64) {
		x, _ := base(r, t)
		return math.Abs(x), (2*r.Float64() - 1) * maxQuickExponent
	}
}

func lgammaValue(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

func one(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// claims has the bounds of the package comment. Go's functions say what happens at special operands.
var claims = [ir.MathFuncCount]struct {
	ulps   float64
	plain  func(x, y float64) float64
	ranges []sampler
}{
	ir.Exp:     {3, one(math.Exp), []sampler{exponents(math.Ln2)}},
	ir.Exp2:    {2, one(math.Exp2), []sampler{exponents(1)}},
	ir.Log:     {2, one(math.Log), []sampler{near(1)}},
	ir.Log2:    {3, one(math.Log2), []sampler{near(1)}},
	ir.Log10:   {3, one(math.Log10), []sampler{near(1)}},
	ir.Sin:     {3, one(math.Sin), []sampler{quarterTurns, between(-7e4, 7e4)}},
	ir.Cos:     {3, one(math.Cos), []sampler{quarterTurns, between(-7e4, 7e4)}},
	ir.Tan:     {4, one(math.Tan), []sampler{quarterTurns, between(-7e4, 7e4)}},
	ir.Asin:    {3, one(math.Asin), []sampler{near(1), near(-1)}},
	ir.Acos:    {2, one(math.Acos), []sampler{near(1), near(-1)}},
	ir.Atan:    {3, one(math.Atan), []sampler{near(1)}},
	ir.Sinh:    {3, one(math.Sinh), []sampler{exponents(math.Ln2)}},
	ir.Cosh:    {3, one(math.Cosh), []sampler{exponents(math.Ln2)}},
	ir.Tanh:    {3, one(math.Tanh), []sampler{near(0), between(-22, 22)}},
	ir.Asinh:   {3, one(math.Asinh), []sampler{near(0), between(-1e4, 1e4)}},
	ir.Acosh:   {3, one(math.Acosh), []sampler{near(1), between(1, 1e4)}},
	ir.Atanh:   {3, one(math.Atanh), []sampler{near(0), near(1)}},
	ir.Erf:     {3, one(math.Erf), []sampler{near(0), between(-7, 7)}},
	ir.Erfc:    {4, one(math.Erfc), []sampler{between(0, 11), between(0, 28)}},
	ir.Erfinv:  {4, one(math.Erfinv), []sampler{near(0), near(1)}},
	ir.Erfcinv: {4, one(math.Erfcinv), []sampler{near(0), near(1), near(2)}},
	ir.Lgamma:  {3, one(lgammaValue), []sampler{near(1), near(2), between(-20, 20)}},
	ir.Gamma:   {2, one(math.Gamma), []sampler{between(-40, 40), between(-185, 175)}},
	ir.Pow: {4, math.Pow, []sampler{
		powers(anyBits), powers(near(1)), powers(between(0.5, 2)), smallPowers(anyBits), smallPowers(between(0, 4)),
	}},
	ir.Atan2: {3, math.Atan2, nil},
	ir.Hypot: {2, math.Hypot, nil},
	ir.Fmod:  {0, math.Mod, []sampler{between(-1e6, 1e6)}},
}

// ulps returns the distance of got from the true value, in units of the last place of the latter.
func ulps(t ir.Type, got float64, want exact, floor float64) float64 {
	switch rounded := roundTo(t, nearest(want)); {
	case got == rounded && math.IsInf(got, 0):
		return 0
	case math.IsNaN(got):
		return math.Inf(1)
	}
	_, exponent := math.Frexp(max(math.Abs(nearest(want)), floor, pick(t, 0x1p-126, 0x1p-1022)))
	return math.Abs(nearest(new(big.Float).SetMantExp(minus(bigOf(got), want), int(pick(t, 24, 53))-exponent)))
}

func isOrdinary(x float64) bool { return x != 0 && !math.IsInf(x, 0) && !math.IsNaN(x) }

// isSingular reports whether f is NaN or at a pole, or an operand is special.
func isSingular(f ir.MathFunc, x, y float64) bool {
	plain := claims[f].plain(x, y)
	atPole := math.IsInf(plain, 0) && (math.Abs(x) == 1 || x == 2) && f != ir.Pow || f == ir.Lgamma && x < 3 && x == math.Floor(x)
	return !isOrdinary(x) || f.Arity() == 2 && !isOrdinary(y) || math.IsNaN(plain) || atPole || f == ir.Erfcinv && x < 0
}

// errorAt returns the error in ulps, which is infinite for a wrong special result.
func errorAt(f ir.MathFunc, t ir.Type, x, y float64) float64 {
	got := evaluate(f, t, x, y)
	if isSingular(f, x, y) {
		want := roundTo(t, claims[f].plain(x, y))
		switch {
		case f == ir.Lgamma && math.IsInf(x, -1):
			want = math.Inf(1) // as in C
		case f == ir.Erfcinv && x < 0:
			want = math.NaN()
		}
		if math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want) {
			return 0
		}
		return math.Inf(1)
	}
	floor := 0.0
	if f == ir.Lgamma && x < 0 {
		floor = 1
	}
	return ulps(t, got, reference(f, x, y), floor)
}

func eachFunction(t *testing.T, test func(t *testing.T, f ir.MathFunc, typ ir.Type)) {
	for f := range ir.MathFuncCount {
		for _, typ := range floatTypes {
			t.Run(f.String()+"/"+typ.String(), func(t *testing.T) { test(t, f, typ) })
		}
	}
}

func TestErrorBounds(t *testing.T) {
	eachFunction(t, func(t *testing.T, f ir.MathFunc, typ ir.Type) {
		r := rand.New(rand.NewPCG(1, uint64(f)))
		var worst, worstX, worstY float64
		for _, draw := range append([]sampler{anyBits, subnormal, between(-1, 1), between(-4, 4)}, claims[f].ranges...) {
			for range *samples {
				x, y := draw(r, typ)
				x, y = roundTo(typ, x), roundTo(typ, y)
				if e := errorAt(f, typ, x, y); e > worst {
					worst, worstX, worstY = e, x, y
				}
			}
		}
		t.Logf("%.2f ulps at %v, %v", worst, worstX, worstY)
		if worst > claims[f].ulps {
			t.Errorf("the bound is %v", claims[f].ulps)
		}
	})
}

func TestSpecialOperands(t *testing.T) {
	eachFunction(t, func(t *testing.T, f ir.MathFunc, typ ir.Type) {
		operands := []float64{math.NaN()}
		for _, x := range []float64{
			0, pick(typ, 0x1p-149, 0x1p-1074), pick(typ, 0x1p-126, 0x1p-1022), 0.3, 0.5, 1, 2, 2.5, 3, 1 << 24,
			pick(typ, math.MaxFloat32, math.MaxFloat64), math.Inf(1),
			pick(typ, 16367173*0x1p72, 6381956970095103*0x1p797), // the floats nearest to a multiple of pi/2
		} {
			operands = append(operands, roundTo(typ, x), -roundTo(typ, x))
		}
		seconds := operands[:1]
		if f.Arity() == 2 {
			seconds = operands
		}
		for _, x := range operands {
			for _, y := range seconds {
				if e := errorAt(f, typ, x, y); e > claims[f].ulps {
					t.Errorf("at %v, %v got %v, an error of %.3g ulps", x, y, evaluate(f, typ, x, y), e)
				}
			}
		}
	})
}

func TestExactResults(t *testing.T) {
	for _, typ := range floatTypes {
		expect := func(f ir.MathFunc, x, y, want float64) {
			t.Helper()
			if got := evaluate(f, typ, x, y); got != roundTo(typ, want) {
				t.Errorf("%s %s(%v, %v) = %v, want %v", typ, f, x, y, got, want)
			}
		}
		limit := pick(typ, 1<<24, 1<<53)
		for k := pick(typ, -149, -1074); k <= pick(typ, 127, 1023); k++ {
			power := math.Ldexp(1, int(k))
			expect(ir.Exp2, k, 0, power)
			expect(ir.Pow, 2, k, power)
			expect(ir.Log2, power, 0, k)
		}
		for k := pick(typ, -37, -307); k <= pick(typ, 38, 308); k++ {
			expect(ir.Log10, math.Pow10(int(k)), 0, k)
		}
		for base := -300.0; base <= 300; base++ {
			expect(ir.Pow, base*base, 0.5, math.Abs(base))
			expect(ir.Pow, base/7, 1, base/7)
			for k, power := 0.0, 1.0; math.Abs(power) < limit && k < 60; k, power = k+1, power*base {
				expect(ir.Pow, base, k, power)
			}
		}
		for n, factorial := 1.0, 1.0; n <= 23; n, factorial = n+1, factorial*n {
			expect(ir.Gamma, n, 0, factorial)
		}
		expect(ir.Pow, 16, 0.25, 2)
		expect(ir.Exp, 1, 0, math.E)
		expect(ir.Sin, math.Pi/2, 0, 1)
		expect(ir.Cos, math.Pi, 0, -1)
		expect(ir.Asin, 1, 0, math.Pi/2)
		expect(ir.Acos, -1, 0, math.Pi)
		expect(ir.Atan, 1, 0, math.Pi/4)
		expect(ir.Tanh, 50, 0, 1)
		expect(ir.Hypot, 3, 4, 5)
	}
}

// The interpreter sees every exponent at run time; compiled code often has it as a constant.
func TestConstantOperandsChangeNothing(t *testing.T) {
	eachFunction(t, func(t *testing.T, f ir.MathFunc, typ ir.Type) {
		for _, last := range []float64{0, 0.45, -2.2, 3, 17.5, math.Inf(1)} {
			p := NewProgram(func(b *ir.Builder) []*ir.Value {
				args := []*ir.Value{b.Param(typ), b.Float(typ, last)}
				return []*ir.Value{Expand(b, f, args[2-f.Arity():]...)}
			})
			for _, x := range []float64{0, 0.7, -3, 1e30} {
				want := evaluate(f, typ, x, last)
				if f.Arity() == 1 {
					want = evaluate(f, typ, last, 0)
				}
				if got := run(t, p, ir.FloatBits(typ, x)).Float(typ); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
					t.Errorf("at %v, %v got %v, want %v", x, last, got, want)
				}
			}
		}
	})
}

func run(t *testing.T, p *Program, args ...ir.Bits) ir.Bits {
	t.Helper()
	var result [1]ir.Bits
	if err := p.Run(args, result[:]); err != nil {
		t.Fatal(err)
	}
	return result[0]
}

// The functions that dominate image filters must not grow unnoticed.
func TestCommonPathsAreShort(t *testing.T) {
	for f, budget := range map[ir.MathFunc]int{ir.Exp: 17, ir.Log: 18, ir.Pow: 29, ir.Sin: 22, ir.Tanh: 20, ir.Atan2: 27} {
		b := ir.NewBuilder(&ir.Func{})
		args := []*ir.Value{b.Param(ir.F32), b.Param(ir.F32)}
		if f == ir.Pow {
			args[1] = b.Float(ir.F32, 2.2)
		}
		b.Finish(Expand(b, f, args[:f.Arity()]...))
		ir.RemoveDead(b.Func)
		count := 0
		for _, v := range b.Func.Body.Values {
			if v.Op.IsPure() && v.Op != ir.OpConst && v.Op != ir.OpBitcast {
				count++
			}
		}
		if count > budget {
			t.Errorf("%s takes %d operations, want at most %d", f, count, budget)
		}
	}
}
