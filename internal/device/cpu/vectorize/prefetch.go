package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// A processor fetches ahead by itself only within a page, so a vector that walks down the columns of a large
// array would wait for memory at every row.

const (
	// rowsAhead covers the wait for memory, and does not overfill the one cache set that rows may share.
	rowsAhead = 4
	// farBytes is the least distance between rows, and longWalk the fewest rows, that are worth a prefetch.
	farBytes = 1024
	longWalk = 64
	// cachedRows is how many pieces of rows the second-level cache holds.
	cachedRows = 2048
	pageBytes  = 4096
)

// prefetch asks for what a load, which reads so many elements from a distance past its index, will read some rows later.
func (b *body) prefetch(load *ir.Value, distance, count int) {
	walk, rows := b.walkOf(load)
	if walk == nil || b.mask != nil && b.origin != nil || !b.ISA.Supports(codegen.Query{Op: ir.OpPrefetch}) {
		return
	}
	index := load.Indices()[0]
	step := b.Int(0) // the first row may be special, as where a spectrum is reflected
	for _, t := range (opt.Affines{}).Of(index).Terms {
		step = b.Add(step, b.MulInt(b.Sub(b.inRound(t.Atom, walk, rows+1), b.inRound(t.Atom, walk, 1)), int(t.Factor)))
	}
	if opt.MaxTrips(walk) >= longWalk && opt.MaxTrips(b.loop) > int64(b.width()) {
		// The columns of the next vector can wait in the second-level cache, and cost memory less than another row.
		trips := countTrips(b.Builder, b.Map(walk.Args[0]), b.Map(walk.Args[1]))
		step = b.Select(b.Le(trips, b.IntOf(ir.I64, cachedRows)), b.Int(b.width()*int(b.of(index).stride)), step)
	}
	later := run{b.Map(load.View()), b.Add(b.Map(index), step), distance}
	for at := 0; at < count; at += cacheLine / load.View().Type.Elem.Size() {
		b.access(ir.OpPrefetch, ir.Void, later.plus(at), nil)
	}
}

// walkOf returns the outermost inner loop that takes a load from row to row, or nil, and how many rows to look ahead.
func (b *body) walkOf(load *ir.Value) (walk *ir.Value, rows int) {
	size := int64(load.View().Type.Elem.Size())
	if load.View().Extents()[0].Range.Max*size < farBytes*longWalk {
		return nil, 0
	}
	form := opt.Affines{}.Of(load.Indices()[0])
	for block := load.Block; block != b.loop.Body(); block = block.Parent {
		loop := block.Owner
		if loop.Op != ir.OpFor {
			continue
		}
		ahead := rowsAhead
		if opt.MaxTrips(loop) < longWalk {
			if ahead = int(opt.MaxTrips(loop)); !takesBand(loop, b.loop) {
				continue
			}
		}
		if slices.ContainsFunc(form.Terms, func(t opt.Term) bool {
			if t.Atom == loop.Index() {
				return max(t.Factor, -t.Factor)*size >= farBytes
			}
			return t.Atom.Op == ir.OpMul && follows(t.Atom, loop) && !isWindowRow(t.Atom, loop)
		}) {
			walk, rows = loop, ahead
		}
	}
	return walk, rows
}

// isWindowRow reports whether a row's offset goes by the sum of a loop's counter and an outer one. The rows of such a
// window have been read just before.
func isWindowRow(offset, loop *ir.Value) bool {
	return slices.ContainsFunc(offset.Args, func(row *ir.Value) bool {
		form := opt.Affines{}.Of(opt.AwayFromBorders(row))
		return form.Factor(loop.Index()) != 0 && slices.ContainsFunc(form.Terms, func(t opt.Term) bool {
			return t.Atom != loop.Index() && t.Atom.CountedBy() != nil && max(t.Factor, -t.Factor) <= 2
		})
	})
}

// takesBand reports whether a short loop over rows goes on where it left off in the next round of the loop around the lanes.
func takesBand(rows, lanes *ir.Value) bool {
	bands := lanes.Block.Owner
	return bands != nil && bands.Op == ir.OpFor && rows.Body().Find(func(v *ir.Value) bool {
		if v.Op != ir.OpAdd || v.Type != ir.I32 {
			return false
		}
		form := opt.Affines{}.Of(v)
		return form.Factor(rows.Index()) == 1 && form.Factor(bands.Index()) == opt.MaxTrips(rows)
	}) != nil
}

// follows reports whether a few pure operations lead from the counter of a loop to v.
func follows(v, loop *ir.Value) bool {
	const farthest = 8
	return loop.Body().Defines(v) && v.ComesFrom(farthest, func(x *ir.Value) bool { return x == loop.Index() })
}

// inRound returns lane 0 of an old value as it is so many iterations after the first of a loop.
func (b *body) inRound(old, loop *ir.Value, rounds int) *ir.Value {
	switch {
	case old == loop.Index():
		return b.AddInt(b.Map(loop.Args[0]), rounds)
	case !follows(old, loop):
		return b.Map(old)
	}
	args := make([]*ir.Value, len(old.Args))
	for i, arg := range old.Args {
		args[i] = b.inRound(arg, loop, rounds)
	}
	return b.Pure(old.Op, old.Type, old.Int, old.Aux, args...)
}

// prefetchSweeps asks for the next page of the few arrays that a loop reads from end to end, if they are in no cache.
func (b *body) prefetchSweeps() {
	const mostSweeps = 4
	if !b.Reachable() || b.origin == nil || b.isCold == nil || !b.ISA.Supports(codegen.Query{Op: ir.OpPrefetch}) {
		return
	}
	// Of a stencil's taps the last is usually the one in the row that has not been read yet.
	var sweeps []*ir.Value
	for _, v := range slices.Backward(b.loop.Body().Values) {
		if v.Op != ir.OpLoad || slices.ContainsFunc(sweeps, func(w *ir.Value) bool { return w.View() == v.View() }) {
			continue
		}
		if index := b.of(v.Indices()[0]); index == linear(1) || isInterleaved(index) && index.stride > 0 {
			sweeps = append(sweeps, v)
		}
	}
	if len(sweeps) > mostSweeps {
		return
	}
	b.When(b.Map(b.isCold), func() {
		for _, v := range sweeps {
			size := v.View().Type.Elem.Size()
			for at := 0; at < b.width()*int(b.of(v.Indices()[0]).stride); at += cacheLine / size {
				b.access(ir.OpPrefetch, ir.Void, b.runAt(v, pageBytes/size+at), nil)
			}
		}
	})
}

// prefetchPixel asks for what lies a page or a vector beyond one lane's read of a deep pixel. The reads of a square go back
// and forth, which the processor does not take for a sweep.
func (b *body) prefetchPixel(load *ir.Value, read run) {
	if index := b.of(load.Indices()[0]); b.origin != nil && index.stride > 0 && index.stride <= deepestPixel && b.ISA.Supports(codegen.Query{Op: ir.OpPrefetch}) {
		b.access(ir.OpPrefetch, ir.Void, read.plus(max(pageBytes/load.View().Type.Elem.Size(), b.width()*int(index.stride))), nil)
	}
}
