package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// This file runs the ends of a loop: the iterations before its first whole vector, and after its last.

// planEnds returns the length below which a light loop runs as scalars, or 0. Masks would cost such a loop more than its
// own work does, so its vectors always overlap to be full.
func (l *loopEmitter) planEnds() (fewestTrips int) {
	const light, gatheredVectors = 64, 3
	if opt.MaxTrips(l.loop) < int64(2*l.lanes()) || l.loop.Body().Size() > light || l.loop.Body().Find((*ir.Value).IsLoop) != nil {
		return 0
	}
	l.fillsVector = !l.hasMaskRegisters() && l.runsThrough()
	switch {
	case l.sumsGathered():
		return gatheredVectors * l.lanes()
	case l.fillsVector:
		return l.lanes()
	}
	return 0
}

// masked runs count iterations from start, where count is an i64 below a few vectors. If the loop has enough
// trips the last vector overlaps others, so that every lane is one of its iterations. Those lanes run again if
// that does no harm.
func (b *body) masked(start, count, trips *ir.Value, partial []*ir.Value) []*ir.Value {
	const longest = 64
	n := b.Convert(ir.I32, b.Max(b.Min(count, b.IntOf(ir.I64, longest)), b.Zero(ir.I64)))
	repeats, overlaps := b.isRepeatable(), b.Le(b.IntOf(ir.I64, int64(b.width())), trips)
	if b.fillsVector || b.hasMaskRegisters() {
		overlaps = b.Bool(b.fillsVector)
	}
	if !repeats && !overlaps.IsFalse() && (b.fillsVector || b.runsThrough() && slices.ContainsFunc(b.loop.Body().Values, b.isCertainStore)) {
		b.ownsLanes = overlaps
	} else if !repeats {
		overlaps = b.Bool(false)
	}
	counter := ir.Counter{Lo: b.Int(0), Hi: b.Div(b.AddInt(n, b.width()-1), b.Int(b.width())), Schedule: ir.Serial}
	return b.For(counter, partial, func(round *ir.Value, partial []*ir.Value) []*ir.Value {
		skipped := b.MulInt(round, b.width())
		next, left := b.Add(start, skipped), b.Sub(n, skipped)
		first := b.Select(overlaps, b.Min(next, b.AddInt(b.Map(b.loop.Args[1]), -b.width())), next)
		if repeats {
			return b.iterate(first, fullAsNil(b.lanesBelow(b.Select(overlaps, b.Int(b.width()), left))), partial)
		}
		if b.ownsLanes == nil {
			return b.iterate(first, fullAsNil(b.lanesBelow(left)), partial)
		}
		fresh := b.ramp(b.Sub(first, next), 1)
		return b.iterate(first, fullAsNil(b.lanewise(ir.OpWithin, ir.Bool, fresh, b.splat(left))), partial)
	})
}

// runsThrough reports whether every iteration gets to the end of the body.
func (l *loopEmitter) runsThrough() bool {
	return l.loop.Body().End.Op == ir.OpYield &&
		l.loop.Body().Find(func(v *ir.Value) bool { return v.Op == ir.OpCheck || v.Op == ir.OpLoop || v.Op == ir.OpUnreachable }) == nil
}

// needsNoMask reports whether the lanes that an end turns off may make a load too, as they do in their own turn.
func (b *body) needsNoMask(load *ir.Value) bool {
	return b.fillsVector && load.Block == b.loop.Body() && load.Predicate().IsTrue() && !b.of(load.Indices()[0]).varying
}

func (l *loopEmitter) isCertainStore(v *ir.Value) bool {
	return v.Op == ir.OpStore && v.Block == l.loop.Body() && v.Predicate().IsTrue()
}

// isRepeatable reports whether an iteration only stores what it computes from memory that the loop leaves alone.
func (l *loopEmitter) isRepeatable() bool {
	return len(l.loop.Carried()) == 0 && !slices.ContainsFunc(l.effects.Accesses, func(v *ir.Value) bool {
		return v.Op != ir.OpStore && l.effects.MayWrite(v.Buffer(), l.aliases)
	})
}
