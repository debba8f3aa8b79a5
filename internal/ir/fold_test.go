package ir_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
)

// twin is one computation twice: as the builder simplifies it, and hidden from the builder behind pins.
type twin struct{ folded, plain *ir.Value }

// twins builds a random function that hands both forms of each value to a service, for comparison.
type twins struct {
	*rand.Rand
	b        *ir.Builder
	pool     []twin
	reported []*ir.Value // by service
}

var (
	numberTypes = []ir.Type{ir.I32, ir.I32, ir.I32, ir.I64, ir.F32, ir.F64}
	anyNumber   = []ir.Op{ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpNeg, ir.OpAbs, ir.OpMin, ir.OpMax, ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe, ir.OpConvert}
	anyBits     = []ir.Op{ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpNot}
	onlyInts    = []ir.Op{ir.OpRem, ir.OpShl, ir.OpShr, ir.OpShrU}
	onlyI32     = []ir.Op{ir.OpMulHigh, ir.OpMirror, ir.OpWrap, ir.OpWithin}
	onlyFloats  = []ir.Op{ir.OpLesser, ir.OpGreater, ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRoundEven, ir.OpConvert}
	hardInts    = []int64{31, 32, 63, 255, 1 << 24, 1<<24 + 1, 1 << 30, math.MaxInt32, math.MaxInt32 - 1, 1 << 31, 1 << 32, 1 << 61, 1 << 62, math.MaxInt64, math.MinInt64}
	hardFloats  = []float64{0, 0.5, 2.5, 255, 1 << 24, 1 << 31, 0x1p-140, 1e300, math.Inf(1), math.NaN()}
)

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (w *twins) bits(t ir.Type) ir.Bits {
	switch small := w.IntN(10) - 2; {
	case t == ir.Bool:
		return ir.Bits(small & 1)
	case t.IsInt():
		return ir.IntBits(t, oneOf(w.Rand, int64(small), int64(small), int64(small/2), oneOf(w.Rand, hardInts...)*oneOf[int64](w.Rand, 1, -1)))
	default:
		return ir.FloatBits(t, oneOf(w.Rand, float64(small), oneOf(w.Rand, hardFloats...)*oneOf(w.Rand, 1.0, -1)))
	}
}

func (w *twins) hide(x *ir.Value) *ir.Value { return w.b.Emit(ir.OpPin, x.Type, 0, nil, x) }

func (w *twins) add(x twin) {
	w.b.Service(len(w.reported), nil, x.folded, x.plain)
	w.pool, w.reported = append(w.pool, x), append(w.reported, x.folded)
}

// operand returns a recent value of type t, or a constant.
func (w *twins) operand(t ir.Type) twin {
	if w.IntN(4) > 0 {
		for k := len(w.pool) - 1; k >= 0; k-- {
			if w.pool[k].folded.Type == t && w.IntN(2) == 0 {
				return w.pool[k]
			}
		}
	}
	constant := w.b.Const(t, w.bits(t))
	return twin{constant, constant}
}

func (w *twins) apply(op ir.Op, t ir.Type, operands ...twin) {
	var folded, plain []*ir.Value
	for _, x := range operands {
		folded, plain = append(folded, x.folded), append(plain, w.hide(x.plain))
	}
	w.add(twin{w.b.Pure(op, t, 0, nil, folded...), w.b.Pure(op, t, 0, nil, plain...)})
}

func (w *twins) operation() {
	t := oneOf(w.Rand, w.pool[len(w.pool)-1].folded.Type, oneOf(w.Rand, w.pool...).folded.Type)
	groups := map[ir.Type][][]ir.Op{
		ir.Bool: {anyBits}, ir.I32: {anyNumber, anyNumber, anyNumber, anyBits, onlyInts, onlyI32}, ir.I64: {anyNumber, anyBits, onlyInts},
		ir.F32: {anyNumber, onlyFloats}, ir.F64: {anyNumber, onlyFloats},
	}
	x, y := w.operand(t), w.operand(t)
	switch op := oneOf(w.Rand, oneOf(w.Rand, groups[t]...)...); {
	case w.IntN(10) == 0:
		w.apply(ir.OpSelect, t, w.operand(ir.Bool), x, y)
	case op == ir.OpConvert:
		if to := oneOf(w.Rand, numberTypes...); to != t {
			w.apply(op, to, x)
		}
	case op == ir.OpWithin:
		w.apply(ir.OpMax, t, y, twin{w.b.Int(0), w.b.Int(0)})
		w.apply(op, ir.Bool, x, w.pool[len(w.pool)-1])
	case op.IsComparison():
		w.apply(op, ir.Bool, x, y)
	case op == ir.OpNeg, op == ir.OpAbs, op == ir.OpNot, op >= ir.OpFloor && op <= ir.OpRoundEven:
		w.apply(op, t, x)
	default:
		w.apply(op, t, x, y)
	}
}

func (w *twins) block(n int) {
	b, outer := w.b, len(w.pool)
	for range n {
		switch condition := w.operand(ir.Bool); w.IntN(20) {
		case 0:
			side := func() []*ir.Value { w.block(n / 3); return nil }
			b.If(condition.folded, side, side)
		case 1:
			w.add(twin{b.Decide(condition.folded), condition.plain})
		case 2:
			b.Scope(nil, func(scope *ir.Value) []*ir.Value {
				lo, hi := w.operand(ir.I32).folded, w.operand(ir.I32).folded
				return b.For(ir.Counter{Lo: lo, Hi: hi}, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
					b.When(b.Eq(w.hide(i), b.AddInt(lo, 4)), func() { b.Break(scope) })
					w.add(twin{i, i})
					w.block(n / 2)
					w.pool = w.pool[:len(w.pool)-1]
					return nil
				})
			})
		default:
			w.operation()
		}
	}
	w.pool = w.pool[:outer]
}

func (w *twins) parameters() {
	for range 3 {
		param := w.b.Param(oneOf(w.Rand, numberTypes...))
		if x, y := int64(w.bits(param.Type)), int64(w.bits(param.Type)); param.Type.IsInt() && w.IntN(4) > 0 {
			param.Range = ir.Range{Min: min(x, y), Max: max(x, y)}
		}
		w.add(twin{param, param})
	}
}

func (w *twins) run(t *testing.T, code device.Executable) error {
	call := &device.Call{Serve: func(id int, args []device.Value) ([]device.Value, error) {
		v, got, want := w.reported[id], args[0].Bits, args[1].Bits
		if !irtest.Same(v.Type, got, want) || v.Type.IsInt() && (int64(got) < v.Range.Min || int64(got) > v.Range.Max) {
			return nil, fmt.Errorf("service %d: folded to %s with range %v, want %s", id, got.Format(v.Type), v.Range, want.Format(v.Type))
		}
		return nil, nil
	}}
	for _, param := range w.b.Func.Body.Params {
		bits := w.bits(param.Type)
		if param.Type.IsInt() {
			bits = ir.Bits(min(max(int64(bits), param.Range.Min), param.Range.Max))
		}
		call.Args = append(call.Args, device.Value{Bits: bits})
	}
	if _, err := code.Run(t.Context(), call); err != nil {
		return fmt.Errorf("with %v: %w", call.Args, err)
	}
	return nil
}

// FuzzFolding requires folding, ranges and known conditions to agree with plain evaluation.
func FuzzFolding(f *testing.F) {
	const programsPerSeed, runsPerProgram = 500, 8
	for seed := range uint64(4) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		for range programsPerSeed {
			m := &ir.Module{}
			w := &twins{Rand: random, b: ir.NewBuilder(m.NewFunc("f"))}
			w.parameters()
			w.block(16)
			w.b.Finish()
			code, err := irtest.Reference(m)
			for run := 0; err == nil && run < runsPerProgram; run++ {
				err = w.run(t, code)
			}
			if err != nil {
				t.Fatalf("%v\n%s", err, m)
			}
		}
	})
}

func TestQuotientsOfCountsBecomeIntegerDivisions(t *testing.T) {
	const most = 1 << 23
	for _, divisor := range []int{2, 3, 7, 8, 1000, 4093, most - 1} {
		b := ir.NewBuilder((&ir.Module{}).NewFunc("f"))
		quotient := func(count *ir.Value) *ir.Value {
			return b.Convert(ir.I32, b.Floor(b.Div(b.Convert(ir.F32, count), b.Float(ir.F32, float64(divisor)))))
		}
		if count := b.BoundedParam(ir.I32, ir.Range{Max: most}); quotient(count) != b.Div(count, b.Int(divisor)) {
			t.Errorf("a count over %d stays a float", divisor)
		}
		if count := b.BoundedParam(ir.I32, ir.Range{Min: -1, Max: most}); quotient(count).Op != ir.OpConvert {
			t.Errorf("a negative number over %d is rounded towards zero", divisor)
		}
		for below := divisor - 1; below <= most; below += divisor {
			if int(float32(below)/float32(divisor)) != below/divisor {
				t.Fatalf("%d / %d is rounded up", below, divisor)
			}
		}
	}
}
