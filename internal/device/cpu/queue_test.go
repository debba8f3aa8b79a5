package cpu

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
)

const chainArrays = 3

// stencilChain builds a loop around launches that read and write a few arrays of rows x columns at small
// offsets, in every boundary mode, in place and through temporaries. It returns a sum that some of them add to.
func stencilChain(seed uint64) *ir.Module {
	random := rand.New(rand.NewPCG(seed, 1))
	m := &ir.Module{}
	b := ir.NewBuilder(m.NewFunc("chain", ir.I32))
	rows, columns := b.BoundedParam(ir.I32, ir.Range{Min: 1, Max: 1 << 22}), b.BoundedParam(ir.I32, ir.Range{Min: 1, Max: 1 << 22})
	shift := b.Param(ir.I32)
	var views []*ir.Value
	for range chainArrays {
		views = append(views, b.View(b.Param(ir.BufferOf(array.Int32)), rows, columns))
	}
	total := b.Var(ir.I32)
	stencil := func(target, source *ir.Value) {
		mode, radius := ir.Boundary(1+random.IntN(4)), random.IntN(4)
		slant := random.IntN(2) // upright taps let rows run in pairs
		if random.IntN(3) > 0 && mode == ir.Circular {
			mode = ir.Mirrored // keep most chains fusable
		}
		offset, margin, inPlace := []*ir.Value{b.Int(0), b.Int(0), shift}[random.IntN(3)], random.IntN(4)/3, random.IntN(3) == 0
		b.For(ir.Counter{Lo: b.Int(margin), Hi: b.AddInt(rows, -margin), Schedule: ir.Parallel}, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
			b.Each(columns, ir.Parallel, func(j *ir.Value) {
				sum, own := b.Add(i, j), b.At(target, ir.Safe, i, j)
				for k := -radius; k <= radius; k++ {
					sum = b.Add(b.MulInt(sum, 3), b.Load(b.At(source, mode, b.Add(b.AddInt(i, k), offset), b.AddInt(j, k*slant))))
				}
				if inPlace {
					sum = b.Add(sum, b.Load(own))
				}
				b.Store(own, sum)
			})
			return nil
		})
	}
	b.Each(b.AddInt(b.And(shift, b.Int(3)), 1), ir.Serial, func(*ir.Value) {
		for range 1 + random.IntN(5) {
			pick := random.Perm(chainArrays)
			target, source := views[pick[0]], views[pick[1]]
			switch random.IntN(8) {
			case 0, 1:
				temporary := b.View(b.Alloc(array.Int32, true, rows, columns), rows, columns)
				stencil(temporary, source)
				stencil(target, temporary)
				if random.IntN(3) == 0 {
					stencil(source, temporary)
				}
			case 2:
				flat := b.View(source.Args[0], b.Mul(rows, columns))
				b.Each(flat.Extents()[0], ir.Parallel, func(i *ir.Value) {
					place := b.At(flat, ir.Inside, i)
					b.Store(place, b.Xor(b.Load(place), i))
					b.Set(total, b.Add(b.Get(total), b.Load(place)))
				})
			case 3:
				corner := b.At(target, ir.Inside, b.AddInt(rows, -1), b.Int(0))
				b.Store(corner, b.AddInt(b.Load(corner), 1))
			default:
				stencil(target, source)
			}
		}
	})
	b.Finish(b.Get(total))
	return m
}

func runChain(t *testing.T, compile irtest.Pipeline, seed uint64) []int32 {
	code, err := compile(stencilChain(seed))
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(seed, 2))
	rows, columns := 1+random.IntN(700), 1+random.IntN(12)
	call := &device.Call{Args: []device.Value{{Bits: ir.Bits(rows)}, {Bits: ir.Bits(columns)}, {Bits: ir.Bits(random.IntN(9) - 4)}}}
	var arrays []*array.Array
	for range chainArrays {
		a, _ := array.New(array.Int32, rows, columns)
		for i := range a.Len() {
			array.Write[int32](a)[i] = random.Int32()
		}
		arrays, call.Args = append(arrays, a), append(call.Args, device.Value{Storage: a.Storage()})
	}
	results, err := code.Run(context.Background(), call)
	if err != nil {
		t.Fatal(err)
	}
	outcome := []int32{int32(results[0].Bits)}
	for _, a := range arrays {
		outcome = append(outcome, array.Read[int32](a)...)
	}
	return outcome
}

func TestTiledLaunchesGiveTheResultOfSeparateOnes(t *testing.T) {
	for seed := range uint64(seeds(150)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			want := runChain(t, irtest.Reference, seed)
			if got := runChain(t, pipeline(eager(t, 1+int(seed%3))), seed); !slices.Equal(got, want) {
				t.Fatalf("results differ for\n%s", stencilChain(seed))
			}
		})
	}
}

// blurStage has the footprints of a stencil from one buffer to another, on rows of 100 bytes.
func blurStage(from, to uint64, radius int64) *stage {
	return &stage{launchExit: &launchExit{}, hi: 400, granule: 1, footprints: []footprint{
		{address: from, stride: 100, lo: -100 * radius, hi: 100 * (radius + 1)},
		{address: to, stride: 100, hi: 100, written: true},
	}}
}

func TestLaterStagesFollowEarlierOnesTileByTile(t *testing.T) {
	var q queue
	if !q.add(blurStage(1, 2, 0), 4) || !q.add(blurStage(2, 3, 2), 4) {
		t.Fatal("two stencils do not share a queue")
	}
	var calls []string
	q.sweep(q.strips[1], 2, nil, func(index int, rows span) { calls = append(calls, fmt.Sprint(index, rows)) })
	if want := []string{"0 {100 150}", "1 {102 148}", "0 {150 200}", "1 {148 198}"}; !slices.Equal(calls, want) {
		t.Errorf("the second strip runs %q, want %q", calls, want)
	}
	if seam := q.seam(1, 1); seam != (span{98, 102}) || !q.seamsAreApart() {
		t.Errorf("the seam is %v", seam)
	}
	if q.add(blurStage(3, 1, 60), 4) {
		t.Error("a stencil wider than a strip joined the queue")
	}
}

// A temporary's own memory must stay as it was, but for the rows that the seams need.
func TestTemporaryThatTheNextRoundOverwritesStaysInWindows(t *testing.T) {
	const rows, columns, untouched = 400, 8, -1
	m, err := ir.Parse("rounds.ir", `func @rounds(%rows:i32 in [1, 1000], %from:buffer<int32>, %temporary:buffer<int32>, %to:buffer<int32>) {
  %x = view %from, %rows, 8
  %t = view %temporary, %rows, 8
  %y = view %to, %rows, 8
  for serial %round = 0 until %rows {
    for parallel %i = 0 until %rows {
      for parallel %j = 0 until 8 {
        %v = load %x[%i, %j]
        %w = add %v, %i
        store %t[%i, %j], %w
      }
    }
    for parallel %m = 0 until %rows {
      %above = add %m, -1
      %row = max %above, 0
      for parallel %n = 0 until 8 {
        %u = load %t[%row, %n]
        store %y[%m, %n], %u
      }
    }
    service #0
  }
  yield
}`)
	if err != nil {
		t.Fatal(err)
	}
	m.SealedServices = true
	code, err := pipeline(eager(t, 2))(m)
	if err != nil {
		t.Fatal(err)
	}
	call := &device.Call{Args: []device.Value{{Bits: rows}}}
	var arrays [3][]int32
	for k := range arrays {
		a, _ := array.New(array.Int32, rows, columns)
		arrays[k], call.Args = array.Write[int32](a), append(call.Args, device.Value{Storage: a.Storage()})
	}
	var stored []int
	call.Serve = func(int, []device.Value) ([]device.Value, error) {
		count := 0
		for at, x := range arrays[1] {
			count += int(ir.BoolBits(x != untouched))
			if arrays[1][at] = untouched; int(arrays[2][at]) != max(at/columns-1, 0) {
				return nil, fmt.Errorf("element %d is %d", at, arrays[2][at])
			}
		}
		stored = append(stored, count/columns)
		return nil, nil
	}
	if _, err := code.Run(context.Background(), call); err != nil {
		t.Fatal(err)
	}
	if stored[1] > rows/10 || stored[rows-1] != rows {
		t.Errorf("the second round stores %d rows of the temporary and the last %d, want a few and all", stored[1], stored[rows-1])
	}
}
