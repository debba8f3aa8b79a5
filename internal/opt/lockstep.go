package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// CanJam reports whether every iteration of a loop goes through the same inner loops, and none can fail or leave.
func CanJam(loop *ir.Value) bool {
	isPlain := []ir.Op{ir.OpLoad, ir.OpStore, ir.OpIf, ir.OpPin, ir.OpYield}
	return loop.Op == ir.OpFor && loop.Args[0].Range.Min >= 0 && loop.Body().Find(func(v *ir.Value) bool {
		if v.Op == ir.OpFor {
			return v.Block.Owner.Op != ir.OpFor || v.IsThreads() || slices.ContainsFunc(v.Args[:2], loop.Body().Defines)
		}
		return !v.Op.IsPure() && !slices.Contains(isPlain, v.Op)
	}) == nil
}

// Jam emits a loop that CanJam in bands of some iterations, which share its inner loops (unroll and jam). Between
// those, the iterations of a band take turns in order. All that the loop carries must be the given reductions.
func Jam(r *ir.Rewriter, loop *ir.Value, height int, reductions []ir.Op) {
	lo, hi := r.Map(loop.Args[0]), r.Map(loop.Args[1])
	bands := ir.Counter{Lo: r.Int(0), Hi: r.Div(r.Sub(r.Max(hi, lo), lo), r.Int(height)), Schedule: ir.Serial}
	totals := r.For(bands, r.MapAll(loop.Initial()), func(band *ir.Value, totals []*ir.Value) []*ir.Value {
		top := r.PinWithin(r.Add(lo, r.MulInt(band, height)), loop.Index().Range)
		copies := make([]*ir.Rewriter, height)
		for k := range copies {
			copies[k] = r.Fork()
			copies[k].Bind(loop.Index(), r.AddInt(top, k))
			for i, carried := range loop.Carried() {
				copies[k].Bind(carried, r.Const(carried.Type, ir.Identity(reductions[i], carried.Type)))
			}
		}
		totals = slices.Clone(totals)
		for at, partial := range jamBlock(copies, loop.Body()) {
			i := at % len(totals)
			totals[i] = r.Binary(reductions[i], partial, totals[i])
		}
		return totals
	})
	rest := ir.CounterOf(loop, r.Add(lo, r.MulInt(bands.Hi, height)), hi)
	r.BindAll(loop.Results, r.CopyFor(loop, rest, totals))
}

// jamBlock emits a block for each copy, and returns what they yield, one after another.
func jamBlock(copies []*ir.Rewriter, block *ir.Block) (yielded []*ir.Value) {
	rest := block.Values
	for {
		at := slices.IndexFunc(rest, (*ir.Value).IsLoop)
		if at < 0 {
			break
		}
		for _, own := range copies {
			for _, v := range rest[:at] {
				own.Visit(v)
			}
		}
		jamLoop(copies, rest[at])
		rest = rest[at+1:]
	}
	for _, own := range copies {
		yielded = append(yielded, own.InlineFrom(block, len(block.Values)-len(rest))...)
	}
	return yielded
}

func jamLoop(copies []*ir.Rewriter, loop *ir.Value) {
	r, count := copies[0], len(loop.Carried())
	counter := ir.CounterOf(loop, r.Map(loop.Args[0]), r.Map(loop.Args[1]))
	counter.Reductions = slices.Repeat(counter.Reductions, len(copies))
	var initial []*ir.Value
	for _, own := range copies {
		initial = append(initial, own.MapAll(loop.Initial())...)
	}
	r.Site = loop.Site
	results := r.For(counter, initial, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		for k, own := range copies {
			own.Bind(loop.Index(), i)
			own.BindAll(loop.Carried(), carried[k*count:][:count])
		}
		return jamBlock(copies, loop.Body())
	})
	for k, own := range copies {
		own.BindAll(loop.Results, results[k*count:][:count])
	}
}
