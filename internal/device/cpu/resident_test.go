package cpu

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// The tutorial's filter on a short signal: each round makes a fresh array from the one before.
func TestATinyFilterNeitherAllocatesNorLoadsBetweenRounds(t *testing.T) {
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
	if v := loop.Body().Find(func(v *ir.Value) bool { return v.Op == ir.OpExit || v.Op == ir.OpRead || v.IsLoop() }); v != nil {
		t.Errorf("a round has a %s:\n%s", v.Op, m)
	}
}
