package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// RowPairs runs two iterations of a tall stencil's outer loop as one (unroll and jam). Their rows mostly
// coincide, and are too many for the first-level cache, so fetching each once is what counts.
type RowPairs struct {
	loop *ir.Value
	// below has, for a load, the one that reads the same element in the iteration before.
	below map[*ir.Value]*ir.Value
}

// PlanRowPairs returns nil unless a parallel loop is a nest of straight code that gains.
func PlanRowPairs(loop *ir.Value) *RowPairs {
	const fewestRows, largest = 4, 300
	if len(loop.Carried()) > 0 || loop.Body().Size() > largest || loop.Args[0].Range.Min < 0 || !isRectangular(loop, loop.Body()) {
		return nil
	}
	p := &RowPairs{loop: loop, below: map[*ir.Value]*ir.Value{}}
	loads := slices.DeleteFunc(EffectsOf(loop.Body()).Accesses, func(v *ir.Value) bool { return v.Op != ir.OpLoad || v.Block == loop.Body() })
	for _, v := range loads {
		row, offset := rowOf(v)
		for _, next := range loads {
			if nextRow, nextOffset := rowOf(next); row == loop.Index() && nextRow == row && nextOffset == offset+1 &&
				next.View() == v.View() && next.Block == v.Block && slices.Equal(next.Indices()[1:], v.Indices()[1:]) {
				p.below[v] = next
			}
		}
	}
	if len(p.below) == 0 || fewestRows*len(p.below) < (fewestRows-1)*len(loads) {
		return nil
	}
	return p
}

// isRectangular reports whether a block holds only loads, stores, arithmetic, and parallel loops whose bounds are the same in every row.
func isRectangular(loop *ir.Value, block *ir.Block) bool {
	return block.End.Op == ir.OpYield && !slices.ContainsFunc(block.Values, func(v *ir.Value) bool {
		if v.IsParallel() {
			return len(v.Carried()) > 0 || slices.ContainsFunc(v.Args, loop.Body().Defines) || !isRectangular(loop, v.Body())
		}
		return !v.Op.IsPure() && v.Op != ir.OpLoad && v.Op != ir.OpStore
	})
}

// rowOf returns the first index of an access, as it is away from the borders.
func rowOf(access *ir.Value) (base *ir.Value, offset int64) {
	if len(access.Indices()) == 0 {
		return nil, 0
	}
	return ir.SplitConstant(AwayFromBorders(access.Indices()[0]))
}

// AwayFromBorders returns what an index is where its clamps and reflections do nothing.
func AwayFromBorders(index *ir.Value) *ir.Value {
	for index.Op == ir.OpMin || index.Op == ir.OpMax || index.Op == ir.OpMirror || index.Op == ir.OpWrap {
		index = slices.MaxFunc(index.Args, func(x, y *ir.Value) int { return x.Block.Depth - y.Block.Depth })
	}
	return index
}

// Emit runs the iterations of a counter that lies within the loop's own.
func (p *RowPairs) Emit(r *ir.Rewriter, counter ir.Counter) {
	pairs := r.Shr(r.Max(r.Sub(counter.Hi, counter.Lo), r.Int(0)), r.Int(1))
	r.Each(pairs, ir.Parallel, func(pair *ir.Value) {
		first := r.PinWithin(r.Add(counter.Lo, r.MulInt(pair, 2)), p.loop.Index().Range)
		rows := [2]*ir.Value{first, r.AddInt(first, 1)}
		copies := [2]*ir.Rewriter{r.Fork(), r.Fork()}
		for k, own := range copies {
			own.Bind(p.loop.Index(), rows[k])
			own.Rule = func(v *ir.Value) bool { return p.settle(own, v, rows) }
		}
		p.jam(copies, p.loop.Body())
	})
	counter.Lo = r.Add(counter.Lo, r.MulInt(pairs, 2))
	r.CopyFor(p.loop, counter, nil)
}

// settle drops a test of one of the two rows if the loop's own counter would pass it. The other copy has no such test.
func (p *RowPairs) settle(r *ir.Rewriter, v *ir.Value, rows [2]*ir.Value) bool {
	if !v.Op.IsPure() || len(v.Args) != 2 {
		return false
	}
	row, limit := v.Args[0], v.Args[1]
	if v.Op == ir.OpMin && p.loop.Body().Defines(limit) {
		row, limit = limit, row
	}
	extent, short := ir.SplitConstant(limit)
	switch {
	case !slices.Contains(rows[:], r.Map(row)):
		return false
	case v.Op == ir.OpWithin && ir.IsLess(p.loop.Index(), limit):
		r.Bind(v, r.Bool(true))
	case (v.Op == ir.OpMirror || v.Op == ir.OpWrap) && ir.IsLess(p.loop.Index(), limit),
		v.Op == ir.OpMin && short == -1 && ir.IsLess(p.loop.Index(), extent):
		r.Bind(v, r.Map(row))
	default:
		return false
	}
	return true
}

// jam emits a block for both rows. The second follows the first as closely as their loads allow, so that
// Forward can share these, and none waits long in a register.
func (p *RowPairs) jam(copies [2]*ir.Rewriter, block *ir.Block) {
	emitted, behind := map[*ir.Value]bool{}, block.Values
	catchUp := func(until *ir.Value, waits func(*ir.Value) bool) {
		for ; len(behind) > 0 && behind[0] != until && !waits(behind[0]); behind = behind[1:] {
			copies[1].Visit(behind[0])
		}
	}
	never := func(*ir.Value) bool { return false }
	for _, v := range block.Values {
		if v.Op != ir.OpFor {
			copies[0].Visit(v)
			emitted[v] = true
			catchUp(nil, func(next *ir.Value) bool {
				return next.Op == ir.OpStore || next.Op == ir.OpFor || p.below[next] != nil && !emitted[p.below[next]]
			})
			continue
		}
		catchUp(v, never)
		behind = behind[1:]
		first := copies[0]
		first.Site = v.Site
		first.For(ir.CounterOf(v, first.Map(v.Args[0]), first.Map(v.Args[1])), nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
			copies[0].Bind(v.Index(), i)
			copies[1].Bind(v.Index(), i)
			p.jam(copies, v.Body())
			return nil
		})
	}
	catchUp(nil, never)
}
