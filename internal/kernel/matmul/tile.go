package matmul

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// tileShape is the part of a result that a processor sums in registers. It has so many rows, of so many accumulators in
// each lane, which makes it panelWidth wide.
type tileShape struct{ rows, accumulators, panelWidth int }

// tileFor returns the tile for numbers of some size in bytes, and a result with at most so many in a row.
func tileFor(machine kernel.Machine, size int, widest int64) tileShape {
	// A row of a tile takes two registers, and all rows three quarters of them. Each row also needs an address.
	const maxRows = 8
	s := tileShape{rows: min(machine.Registers*3/8, maxRows), accumulators: 8 / size}
	if widest <= int64(machine.Lanes) {
		s.accumulators = 1
	}
	s.panelWidth = s.accumulators * machine.Lanes
	return s
}

// laneTile is one lane's share of a tile.
type laneTile struct {
	*ir.Builder
	tileShape
	lane *ir.Value
}

func (s tileShape) inLanes(b *ir.Builder, body func(t laneTile)) {
	b.Each(b.Int(s.panelWidth/s.accumulators), ir.Parallel, func(lane *ir.Value) { body(laneTile{b, s, lane}) })
}

// position returns where one of the lane's sums lies in the tile.
func (t laneTile) position(at int) (row int, column *ir.Value) {
	return at / t.accumulators, t.AddInt(t.lane, at%t.accumulators*t.panelWidth/t.accumulators)
}

// accumulate adds some terms to the lane's sums.
func (t laneTile) accumulate(sums []*ir.Value, terms *ir.Value, left func(row int, term *ir.Value) *ir.Value, right func(term, column *ir.Value) *ir.Value) []*ir.Value {
	return t.For(ir.Counter{Lo: t.Int(0), Hi: terms, Schedule: ir.Serial}, sums, func(term *ir.Value, sums []*ir.Value) []*ir.Value {
		factors := make([]*ir.Value, t.accumulators)
		for j := range factors {
			_, column := t.position(j)
			factors[j] = right(term, column)
		}
		for i := range t.rows {
			x := left(i, term)
			for j, y := range factors {
				sums[i*len(factors)+j] = t.Add(sums[i*len(factors)+j], t.Mul(x, y))
			}
		}
		return sums
	})
}
