package numeric

import (
	"math"
	"math/big"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

const single = array.Float32

func f32(x float64) Number    { return Float(single, x) }
func f64(x float64) Number    { return Float(array.Float64, x) }
func c64(z complex128) Number { return Complex(single, z) }
func i64(n int64) Number      { return Number{Elem: array.Int64, Re: ir.Bits(n)} }
func u64(n uint64) Number     { return Number{Elem: array.Uint64, Re: ir.Bits(n)} }

var inf, nan = math.Inf(1), math.NaN()

// same compares bits, but for those of a NaN.
func same(x, y Number) bool {
	part := func(a, b ir.Bits) bool {
		return a == b || math.IsNaN(Number{Elem: x.Elem, Re: a}.Float64()) && math.IsNaN(Number{Elem: x.Elem, Re: b}.Float64())
	}
	return x.Elem == y.Elem && part(x.Re, y.Re) && part(x.Im, y.Im)
}

func TestResults(t *testing.T) {
	gives := func(want Number, f *Func, args ...Number) {
		t.Helper()
		if got, err := f.Apply(single, args...); err != nil || !same(got, want) {
			t.Errorf("%s: got %s %v (error %v), want %s %v", f.Name, got.Elem, got.Complex128(), err, want.Elem, want.Complex128())
		}
	}
	gives(Int(math.MinInt32), Add, Int(math.MaxInt32), Int(1))
	gives(i64(1<<31), Add, Int(math.MaxInt32), i64(1))
	gives(f32(1.5), Add, Int(1), f32(0.5))
	gives(f64(1.5), Add, f32(1), f64(0.5))
	gives(f32(1<<64), Add, u64(math.MaxUint64), f32(0))
	gives(f32(3.5), Div, Int(7), Int(2))
	gives(f32(inf), Div, Int(1), Int(0))

	gives(f32(1e-6), Pow, Int(10), Int(-6))
	gives(f32(1e-30), Pow, Int(10), Int(-30))
	gives(f32(0x1p100), Pow, Int(2), Int(100))
	gives(f32(27), Pow, Int(9), f32(1.5))
	gives(f32(-8), Pow, f32(-2), f32(3))
	gives(f32(nan), Pow, f32(-2), f32(0.3))
	gives(Int(1), IntPow, Int(0), Int(0))
	gives(Int(1162261467), IntPow, Int(3), Int(19))
	gives(Int(-1), IntPow, Int(-1), Int(1001))
	gives(f32(6.25), IntPow, f32(2.5), Int(2))

	gives(Int(1), Less, Int(-1), u64(0))
	gives(Int(1), Greater, u64(1<<63), i64(5))
	gives(Int(0), Equal, u64(math.MaxUint64), Int(-1))
	gives(Int(1), NotEqual, f32(nan), f32(nan))
	gives(Int(0), GreaterEqual, f32(nan), Int(0))
	gives(Int(1), Equal, c64(2), Int(2))
	gives(Int(0), Not, c64(1i))
	gives(Int(1), And, f32(0.25), Int(2))
	gives(f32(2), Min, f32(nan), Int(2))
	gives(u64(1<<63), Max, u64(1<<63), Int(2))
	gives(Int(2), BitAnd, f32(6.9), Int(3))
	gives(Int(-2), Lookup("shr"), Int(-8), Int(2))
	gives(u64(1), Lookup("shr"), u64(1<<63), Int(63))

	gives(Int(-1), Lookup("mod"), Int(-1), Int(5))
	gives(Int(0), Lookup("mod"), Int(3), Int(0))
	gives(f32(-1.5), Lookup("mod"), f32(-5.5), Int(2))
	gives(f32(-3), Lookup("round"), f32(-2.5))
	gives(f32(0), Lookup("round"), f32(0.49999997))
	gives(f32(1<<23+1), Lookup("round"), f32(1<<23+1))
	gives(f32(3), Lookup("floor"), Int(3))
	gives(f32(0.75), Lookup("frac"), f32(-0.25))
	gives(Int(-3), Lookup("int"), f32(-3.9))
	gives(Int(math.MaxInt32), Lookup("int"), u64(1<<63))
	gives(Int(-1), Lookup("sign"), Int(-7))
	gives(f32(0), Lookup("saturate"), f32(nan))
	gives(Int(3), Lookup("clamp"), Int(9), Int(3))
	gives(f32(-1), Lookup("clamp"), f32(-4), Int(-1), Int(1))
	gives(f32(2.5), Lookup("lerp"), Int(2), Int(4), f32(0.25))
	gives(f32(3628800), Lookup("factorial"), Int(10))
	gives(Int(0), Lookup("isfinite"), c64(complex(1, nan)))

	gives(c64(-1), Pow, c64(1i), Int(2))
	gives(c64(0), Pow, c64(0), f32(2.2))
	gives(c64(complex(inf, inf)), Mul, c64(1+1i), f32(inf))
	gives(c64(1), Div, c64(1e30+1e30i), c64(1e30+1e30i))
	gives(c64(2i), Lookup("sqrt"), c64(-4))
	gives(f32(5), Lookup("abs"), c64(3+4i))
	gives(c64(1+2i), Lookup("complex"), Int(1), Int(2))
	gives(Int(0), Lookup("imag"), Int(3))
}

func TestIndexWrapping(t *testing.T) {
	for name, table := range map[string][]int{
		"periodize":  {3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0},
		"mirror_ext": {2, 3, 3, 2, 1, 0, 1, 2, 3, 3, 2, 1, 0, 0},
	} {
		for k, want := range table {
			for _, i := range []Number{Int(k - 5), i64(int64(k - 5)), f32(float64(k - 5))} {
				if got, _ := Lookup(name).Apply(single, i, Int(4)); got.Float64() != float64(want) || got.Elem != i.Elem {
					t.Errorf("%s(%s %d, 4) = %s %v, want %d", name, i.Elem, k-5, got.Elem, got.Float64(), want)
				}
			}
		}
	}
}

func TestUnsignedRemainder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		x, y := r.Uint64()>>r.IntN(3), r.Uint64()>>r.IntN(64)|1
		if got, _ := Lookup("mod").Apply(single, u64(x), u64(y)); got != u64(x%y) {
			t.Fatalf("mod(%d, %d) = %d", x, y, got.Re)
		}
	}
}

func TestComplexFunctions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		x, y := complex(r.NormFloat64(), r.NormFloat64())*3, complex(r.NormFloat64(), r.NormFloat64())
		for f, want := range map[*Func]complex128{
			Sub: x - y, Mul: x * y, Div: x / y, Pow: cmplx.Pow(x, y),
			Lookup("sqrt"): cmplx.Sqrt(x), Lookup("exp"): cmplx.Exp(x), Lookup("log"): cmplx.Log(x),
			Lookup("sin"): cmplx.Sin(x), Lookup("cos"): cmplx.Cos(x), Lookup("tan"): cmplx.Tan(x), Lookup("conj"): cmplx.Conj(x),
		} {
			_, count := f.Arity()
			got, _ := f.Apply(array.Float64, []Number{Complex(array.Float64, x), Complex(array.Float64, y)}[:count]...)
			if !(cmplx.Abs(got.Complex128()-want) <= 1e-14*cmplx.Abs(want)) {
				t.Fatalf("%s(%v, %v) = %v, want %v", f.Name, x, y, got.Complex128(), want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	refuses := func(want string, f *Func, args ...Number) {
		t.Helper()
		if _, err := f.Apply(single, args...); err == nil || err.Error() != want {
			t.Errorf("got error %v, want %s", err, want)
		}
	}
	refuses("< does not take complex numbers", Less, Int(1), c64(1i))
	refuses("sin takes 1 argument, got 0", Lookup("sin"))
	refuses("pow takes 2 arguments, got 3", Pow, Int(1), Int(1), Int(1))
	refuses("clamp takes 2 or 3 arguments, got 4", Lookup("clamp"), Int(1), Int(1), Int(1), Int(1))
}

func TestWhichPowersAreIntegers(t *testing.T) {
	literal := func(n int32) syntax.Expr { return &syntax.IntLit{Value: n} }
	name := &syntax.Name{Text: "x"}
	for i, c := range []struct {
		x, y syntax.Expr
		want *Func
	}{
		{name, literal(2), IntPow},
		{literal(2), literal(30), IntPow},
		{&syntax.Unary{Op: syntax.Negate, X: literal(2)}, literal(31), IntPow},
		{literal(2), literal(31), Pow},
		{&syntax.Binary{Op: syntax.Add, X: literal(1), Y: literal(9)}, literal(10), Pow},
		{literal(10), &syntax.Unary{Op: syntax.Negate, X: literal(6)}, Pow},
		{literal(2), name, Pow},
	} {
		if got := BinaryOperator(syntax.Pow, c.x, c.y); got != c.want {
			t.Errorf("case %d: got %s", i, got.Doc)
		}
	}
}

// edges has numbers of every type, at and around the limits of the integer types.
func edges() []Number {
	numbers := []Number{f32(nan), f32(inf), f64(-inf), f32(-0.5), f32(0.5), f64(255.9), f32(-128.9), f32(2.5), f32(1e30), c64(1 - 2i)}
	for _, bits := range []int{0, 1, 3, 7, 8, 15, 16, 31, 32, 63} {
		for _, n := range []int64{1<<bits - 1, 1 << bits, -1 << bits, -1<<bits - 1} {
			numbers = append(numbers, Int(int(n)), i64(n), u64(uint64(n)), f32(float64(n)), f64(float64(uint64(n))))
		}
	}
	return numbers
}

func exactly(n Number) *big.Int {
	switch {
	case n.Elem == array.Uint64:
		return new(big.Int).SetUint64(uint64(n.Re))
	case n.Elem.IsInteger():
		return big.NewInt(int64(n.Re))
	case math.IsNaN(n.Float64()):
		return new(big.Int)
	}
	whole, _ := big.NewFloat(max(-1e40, min(1e40, n.Float64()))).Int(nil)
	return whole
}

func TestStoresToIntegers(t *testing.T) {
	for to := array.Int8; to <= array.Uint64; to++ {
		a, _ := array.New(to, 3)
		low, high := Limits(to)
		least, most := exactly(low), exactly(high)
		for _, n := range slices.DeleteFunc(edges(), func(n Number) bool { return n.Elem.IsComplex() }) {
			stores := func(mode Overflow, want *big.Int) {
				if err := Store(a, 1, n, mode); err != nil || exactly(Load(a, 1)).Cmp(want) != 0 {
					t.Errorf("%s %v to %s in mode %d: got %v (error %v), want %v", n.Elem, n.Float64(), to, mode, exactly(Load(a, 1)), err, want)
				}
				if converted, _ := Convert(n, to, mode); converted != Load(a, 1) || Load(a, 0).IsTrue() || Load(a, 2).IsTrue() {
					t.Errorf("%s %v to %s in mode %d: the store differs from the conversion", n.Elem, n.Float64(), to, mode)
				}
			}
			value := exactly(n)
			sorted := []*big.Int{least, value, most}
			slices.SortFunc(sorted, (*big.Int).Cmp)
			stores(Saturating, sorted[1])
			if n.Elem.IsInteger() || math.Abs(n.Float64()) < 1<<31 {
				wrapped := new(big.Int).Sub(value, least)
				stores(Unchecked, wrapped.Mod(wrapped, new(big.Int).Lsh(big.NewInt(1), uint(8*to.Size()))).Add(wrapped, least))
			}
			if sorted[1].Cmp(value) == 0 && !math.IsNaN(n.Float64()) {
				stores(Checked, value)
			} else if Store(a, 1, n, Checked) == nil {
				t.Errorf("%s %v to %s: no overflow was reported", n.Elem, n.Float64(), to)
			}
		}
	}
	if _, err := Convert(Int(256), array.Uint8, Checked); err == nil || err.Error() != "256 does not fit in uint8" {
		t.Errorf("got error %v", err)
	}
	if _, err := Convert(c64(1i), single, Saturating); err == nil {
		t.Error("a complex number became real")
	}
}

// Compiled code has constants where the interpreter has variables, and the builder folds them.
func TestConstantsChangeNothing(t *testing.T) {
	r, numbers := rand.New(rand.NewPCG(1, 3)), edges()
	for _, f := range slices.Concat(Functions, operators[1:]) {
		for range 60 {
			least, most := f.Arity()
			args, elems := make([]Number, least+r.IntN(most-least+1)), []array.Elem{}
			for i := range args {
				args[i] = numbers[r.IntN(len(numbers))]
				elems = append(elems, args[i].Elem)
			}
			want, wantErr := f.Apply(single, args...)
			if _, err := f.Apply(array.Float64, args...); (err == nil) != (wantErr == nil) {
				t.Errorf("%s%v: error %v in double precision, %v in single", f.Name, args, err, wantErr)
			}
			got, err := newEvaluator(elems, func(b *ir.Builder, x []Term) (Term, error) {
				for i := range x {
					if r.IntN(2) == 0 || f == Pow && i == 1 {
						x[i] = Const(b, args[i])
					}
				}
				return f.Build(b, single, x...)
			}).call(args...)
			if elem, _ := f.Result(single, elems...); (err == nil) != (wantErr == nil) || !same(got, want) || elem != want.Elem {
				t.Errorf("%s%v: got %v (error %v), want %v (error %v)", f.Name, args, got, err, want, wantErr)
			}
		}
	}
}

func TestElementsSurviveLoweredStoresAndLoads(t *testing.T) {
	for elem := array.Int8; elem <= array.Complex128; elem++ {
		_, most := Limits(elem)
		b := ir.NewBuilder(&ir.Func{})
		parts, err := Stored(b, Const(b, most), elem, Checked)
		if err != nil || parts[0].Type != ir.ValueOf(elem.Part()) {
			t.Fatalf("%s: stores %v (error %v)", elem, ir.TypesOf(parts), err)
		}
		if got, _ := Loaded(b, elem, parts...).Constant(); got.Re != most.Re || got.Elem != Widest(elem, most.Elem) {
			t.Errorf("%s: got %v, want %v", elem, got, most)
		}
	}
}

func TestMap(t *testing.T) {
	bytes, _ := array.New(array.Uint8, 1, 3)
	copy(array.Write[uint8](bytes), []uint8{1, 2, 200})
	product, err := Mul.Map(single, Operand{Number: c64(1 + 2i)}, Operand{Array: bytes})
	if err != nil || !slices.Equal(product.Shape(), []int{1, 3}) ||
		!slices.Equal(array.Read[complex64](product), []complex64{1 + 2i, 2 + 4i, 200 + 400i}) {
		t.Fatalf("got %v (error %v)", product, err)
	}
	signed, err := ConvertArray(bytes, array.Int8, Saturating)
	if err != nil || !slices.Equal(array.Read[int8](signed), []int8{1, 2, 127}) {
		t.Errorf("got %v (error %v)", signed, err)
	}
	if _, err := ConvertArray(bytes, array.Int8, Checked); err == nil || err.Error() != "200 does not fit in int8" {
		t.Errorf("got error %v", err)
	}
}

func BenchmarkArrays(b *testing.B) {
	a, _ := array.New(single, 1000)
	counters, _ := array.New(array.Int32, 1000)
	for name, work := range map[string]func(){
		"rand":  func() { _, _ = Uniform.Func(single).Map(single, Operand{Number: Int(0)}, Operand{Array: counters}) },
		"randn": func() { _, _ = Normal.Func(single).Map(single, Operand{Number: Int(0)}, Operand{Array: counters}) },
		"add":   func() { _, _ = Add.Map(single, Operand{Array: a}, Operand{Array: a}) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
}

func TestApplyIsConcurrent(t *testing.T) {
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for k := range 40 {
				if got, _ := Pow.Apply(array.Float64, i64(2), Int(k)); got != f64(float64(int64(1)<<k)) {
					t.Errorf("2^%d = %v", k, got.Float64())
				}
			}
		})
	}
	group.Wait()
}

func TestApplyDoesNotAllocate(t *testing.T) {
	gamma := Lookup("gamma")
	if count := testing.AllocsPerRun(10, func() {
		_, _ = Pow.Apply(single, f32(1.5), Int(3))
		_, _ = gamma.Apply(single, f32(1.5))
		_, _ = Convert(f32(1.5), array.Uint8, Checked)
	}); count > 0 {
		t.Errorf("%v allocations", count)
	}
}

func BenchmarkApply(b *testing.B) {
	for _, f := range []*Func{Add, Lookup("exp"), Pow} {
		args, _ := f.Arity()
		operands := []Number{f32(1.5), f32(2.2)}[:args]
		b.Run(f.Name, func(b *testing.B) {
			for b.Loop() {
				_, _ = f.Apply(single, operands...)
			}
		})
	}
}
