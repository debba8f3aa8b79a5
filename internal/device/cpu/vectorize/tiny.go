package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

func isTiny(loop *ir.Value) bool {
	const expansion = 16 // of an index mapping
	return opt.IsTiny(loop, expansion*opt.TinySize)
}

// spellOut emits each vector of a tiny loop with its counter a constant, and returns the partial reductions.
func (l *loopEmitter) spellOut() []*ir.Value {
	lo, hi := int(l.loop.Args[0].Int), int(l.loop.Args[1].Int)
	partial := l.newBody(1).identities()
	for first := lo; first < hi && l.Reachable(); first += l.lanes() {
		b := l.newBody(1)
		partial = b.iterate(b.Int(first), fullAsNil(b.lanesBelow(b.Int(hi-first))), partial)
	}
	return partial
}

func fullAsNil(mask vector) vector {
	if slices.ContainsFunc(mask, func(register *ir.Value) bool { return !register.IsTrue() }) {
		return mask
	}
	return nil
}

func isKnown(x vector) bool {
	return !slices.ContainsFunc(x, func(register *ir.Value) bool { return !register.IsConst() && register.Op != ir.OpLanes })
}

// block is a register's worth of an array, from a constant index on.
type block struct {
	view  *ir.Value
	start int
}

// loadKnown loads at constant indices by shuffling aligned blocks. Those line up with the stores that made
// the array a moment ago, so the processor can forward them; a load across two stores would wait for both.
// It returns nil if the indices are not constant.
func (b *body) loadKnown(v *ir.Value, mask vector) vector {
	view, t := b.Map(v.View()), b.registerType(v.Type)
	n, extent := int(t.Lanes), view.Extents()[0]
	if b.blocks == nil || !extent.IsConst() || int(extent.Int) < n || !isKnown(mask) {
		return nil
	}
	indices := b.vectorOf(v.Indices()[0])
	if !isKnown(indices) {
		return nil
	}
	// A block serves later vectors only if it was read unconditionally, and nothing here writes the array.
	blocks := b.blocks
	if v.Block != b.loop.Body() || b.effects.MayWrite(v.Buffer(), b.aliases) {
		blocks = map[block]*ir.Value{}
	}
	laneBits := func(x vector, lane int) int { return int(x[lane/b.lanes()].LaneBits(lane % b.lanes())) }
	x := make(vector, b.registerCount(v.Type))
	for k := range x {
		picks := make([]pick, n)
		for lane := range picks {
			index := laneBits(indices, k*n+lane)
			if picks[lane] = (pick{b.Zero(t), lane}); mask != nil && laneBits(mask, k*n+lane) == 0 || index < 0 || index >= int(extent.Int) {
				continue
			}
			at := block{view, min(index-index%n, int(extent.Int)-n)}
			if blocks[at] == nil {
				blocks[at] = b.access(ir.OpRead, t, run{view, b.Int(0), at.start}, nil)
			}
			picks[lane] = pick{blocks[at], index - at.start}
		}
		x[k] = b.assemble(picks)
	}
	return x
}

// periodic returns the lanes of x & m for a linear x and a mask m below the vector's length. They are the same
// in every round, so they are computed from the loop's first iteration and leave the loop. Otherwise it returns nil.
func (b *body) periodic(v *ir.Value) vector {
	if v.Op != ir.OpAnd || v.Type != ir.I32 || !v.Args[1].IsConst() || !v.Args[1].Range.Within(0, int64(b.lanes()-1)) || b.origin == nil {
		return nil
	}
	form := opt.Affines{}.Of(v.Args[0])
	if moving, _ := form.Split(b.loop.Body()); len(moving.Terms) != 1 || moving.Terms[0].Atom != b.loop.Index() || b.of(v.Args[0]).varying {
		return nil
	}
	first := b.Map(b.loop.Index())
	b.Bind(b.loop.Index(), b.origin)
	defer b.Bind(b.loop.Index(), first)
	one := b.ramp(form.Emit(b.Rewriter, ir.I32), int(b.of(v.Args[0]).stride))[:1]
	return slices.Repeat(b.lanewise(ir.OpAnd, ir.I32, one, b.vectorOf(v.Args[1])[:1]), b.parts)
}
