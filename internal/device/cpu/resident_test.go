package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
)

// The tutorial's filter on a short signal: each round makes a fresh array from the one before.
func TestATinyFilterTouchesNoMemoryBetweenRounds(t *testing.T) {
	m := &ir.Module{}
	signal := ir.BufferOf(array.Float32)
	b := ir.NewBuilder(m.NewFunc("filter", signal))
	n := b.Int(32)
	rounds := ir.Counter{Lo: b.Int(0), Hi: b.Int(1000)}
	b.Finish(b.For(rounds, []*ir.Value{b.Param(signal)}, func(_ *ir.Value, carried []*ir.Value) []*ir.Value {
		x, filtered := b.View(carried[0], n), b.Alloc(array.Float32, true, n)
		b.Each(n, ir.Auto, func(i *ir.Value) {
			for tap := -1; tap <= 1; tap++ {
				y := b.At(b.View(filtered, n), ir.Inside, i)
				b.Store(y, b.Add(b.Load(y), b.Load(b.At(x, ir.Mirrored, b.AddInt(i, tap)))))
			}
		})
		return []*ir.Value{filtered}
	})...)
	if _, err := pipeline(newDevice(t, 1))(m); err != nil {
		t.Fatal(err)
	}
	loop := m.Funcs[0].Body.Find((*ir.Value).IsLoop)
	if v := loop.Body().Find(func(v *ir.Value) bool {
		return v.Op == ir.OpExit || v.Op == ir.OpRead || v.Op == ir.OpWrite || v.IsLoop()
	}); v != nil {
		t.Errorf("a round has a %s:\n%s", v.Op, m)
	}
}

// tinyRounds builds a function that mixes elements of a short signal and of a fixed one, so many times.
func tinyRounds(seed uint64) (m *ir.Module, length int) {
	random := rand.New(rand.NewPCG(seed, 3))
	m, length = &ir.Module{}, 16*(1+random.IntN(4))+random.IntN(8)/7
	signal := ir.BufferOf(array.Int32)
	b := ir.NewBuilder(m.NewFunc("rounds", signal))
	n, rounds := b.Int(length), ir.Counter{Lo: b.Int(0), Hi: b.Param(ir.I32)}
	first, fixed := b.Param(signal), b.View(b.Param(signal), n)
	b.Finish(b.For(rounds, []*ir.Value{first}, func(round *ir.Value, carried []*ir.Value) []*ir.Value {
		next := b.Alloc(array.Int32, true, n)
		b.Each(n, ir.Auto, func(i *ir.Value) {
			sum := b.Add(i, round)
			for range 1 + random.IntN(4) {
				from := []*ir.Value{b.View(carried[0], n), fixed}[random.IntN(4)/3]
				at := b.AddInt(b.MulInt(i, []int{1, 1, 1, -1, 2, 0}[random.IntN(6)]), []int{-2, -1, 0, 1, 3, 150}[random.IntN(6)])
				sum = b.Add(b.MulInt(sum, 3), b.Load(b.At(from, ir.Boundary(1+random.IntN(4)), at)))
			}
			b.Store(b.At(b.View(next, n), ir.Inside, i), sum)
		})
		return []*ir.Value{next}
	})...)
	return m, length
}

func TestTinyArraysInRegistersAgreeWithReference(t *testing.T) {
	for seed := range uint64(seeds(100)) {
		var outcomes [2][]byte
		for k, compile := range []irtest.Pipeline{irtest.Reference, pipeline(newDevice(t, 1))} {
			m, length := tinyRounds(seed)
			code, err := compile(m)
			if err != nil {
				t.Fatal(err)
			}
			for _, rounds := range []ir.Bits{0, 1, 4} {
				call := &device.Call{Args: []device.Value{{Bits: rounds}}}
				for scale := range 2 {
					a, _ := array.New(array.Int32, length)
					for i := range length {
						array.Write[int32](a)[i] = int32(i * i * (scale + 1))
					}
					call.Args = append(call.Args, device.Value{Storage: a.Storage()})
				}
				results, err := code.Run(t.Context(), call)
				if err != nil {
					t.Fatal(err)
				}
				for _, value := range append(results, call.Args[1]) {
					outcomes[k] = append(outcomes[k], value.Storage.Acquire(array.ForRead)...)
				}
			}
		}
		if !slices.Equal(outcomes[0], outcomes[1]) {
			t.Errorf("seed %d: the results differ", seed)
		}
	}
}
