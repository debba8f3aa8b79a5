// Package vectorize maps the iterations of a parallel loop onto SIMD lanes, as ISPC does.
//
// A value is uniform across the lanes, linear in them, or varying. The first two stay scalar, and a
// varying value becomes a list of whole registers: one for each part of the vector, or two if it has 64
// bits. Several parts run side by side to hide latency. Control flow that differs by lane runs under a
// mask, as does the tail of the loop. Whatever the target has no instruction for is done lane by lane,
// so the result is machine-level IR that any target accepts.
package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// Target is the processor to vectorise for.
type Target struct {
	ISA codegen.Target
}

// lanes returns how many 32-bit numbers a register holds.
func (t Target) lanes() int { return t.ISA.Machine().VectorBytes / 4 }

// CacheSwitches are the parameters of a kernel that let its stores bypass the cache, and its loads be
// prefetched. They are nil in any other function.
type CacheSwitches struct{ Stream, Prefetch *ir.Value }

// Vectorize rewrites the parallel loops of f, which Choose has picked. Views must be flat, and mirror,
// wrap and math expanded.
func (t Target) Vectorize(c *opt.Context, f *ir.Func, cache CacheSwitches) {
	dependences, aliases, uses := opt.NewDependences(f), opt.NewAliases(f), opt.UseCounts(f)
	streams := streamSwitches(f, cache.Stream)
	changed := false
	opt.RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		if !loop.IsParallel() {
			p := t.findLifted(loop, aliases, uses)
			if p == nil || !c.Enabled(PartLift) {
				return nil
			}
			return func(r *ir.Rewriter) { p.emit(&loopEmitter{Target: t, Rewriter: r, shapes: analyse(p.inner, false)}) }
		}
		s := analyse(loop, false)
		if reason := s.obstacle(); reason != "" {
			c.Remark(loop.Site, "not vectorised: %s", reason)
			return nil
		}
		c.Remark(loop.Site, "vectorised: %s, %d lanes", t.ISA.Machine().Name, t.ISA.Machine().VectorBytes*8/s.commonBits())
		changed = true
		return func(r *ir.Rewriter) {
			l := loopEmitter{Target: t, Rewriter: r, shapes: s, isCold: cache.Prefetch, aliases: aliases, uses: uses, effects: opt.EffectsOf(loop.Body())}
			l.groups, l.squares = groupChannels(s, dependences), t.findSquares(s, dependences)
			l.slides = l.findSlides(dependences)
			l.finish(l.emit(streams))
		}
	})
	if changed {
		opt.Promote(c, f)
		fenceStreams(f)
	}
}

// commonBits returns the width of most of the varying numbers.
func (s *shapes) commonBits() int {
	balance := 0
	for v := range s.loop.Body().All() {
		if v.Type.IsFloat() && s.of(v).varying && !isRare(v.Block, s.loop.Body()) {
			balance += v.Type.Bits() - 48
		}
	}
	if balance > 0 {
		return 64
	}
	return 32
}

// loopEmitter emits one vectorised loop: whole vectors of several parts, and single masked ones around them.
type loopEmitter struct {
	Target
	*ir.Rewriter
	*shapes
	groups  map[*ir.Value]*group  // by access
	squares map[*ir.Value]*square // by access
	slides  map[*ir.Value]*slide  // by load
	isCold  *ir.Value             // old parameter, or nil: what the loop reads is in no cache
	aliases *opt.Aliases
	effects opt.Effects
	uses    []int32
	blocks  map[block]*ir.Value // only in a tiny loop
}

// emit returns the partial reductions, one part wide.
func (l *loopEmitter) emit(streams map[*ir.Value]*ir.Value) []*ir.Value {
	loop := l.loop
	if isTiny(loop) {
		l.blocks = map[block]*ir.Value{}
		return l.spellOut()
	}
	wide, narrow := l.newBody(l.chooseParts()), l.newBody(1)
	lo := l.Map(loop.Args[0])
	trips := countTrips(l.Builder, lo, l.Map(loop.Args[1]))
	head := wide.planAlignment(streams, lo, trips)
	rounds := l.Div(l.Max(l.Sub(trips, head), l.Zero(ir.I64)), l.IntOf(ir.I64, int64(wide.width())))
	done := l.Add(head, l.MulInt(rounds, wide.width()))
	from := func(count *ir.Value) *ir.Value { return l.Add(lo, l.Convert(ir.I32, count)) }

	middle := func(partial []*ir.Value) []*ir.Value {
		return narrow.merge(partial, wide, wide.whole(from(head), l.Convert(ir.I32, rounds)))
	}
	partial, tail := narrow.identities(), l.Sub(trips, done)
	if head.IsConst() {
		return narrow.masked(from(done), tail, trips, middle(partial))
	}
	// The head and the tail share one copy of the body.
	sides := ir.Counter{Lo: l.Int(0), Hi: l.Int(2), Schedule: ir.Serial}
	return l.For(sides, partial, func(side *ir.Value, partial []*ir.Value) []*ir.Value {
		first := l.Eq(side, l.Int(0))
		partial = narrow.masked(l.Select(first, lo, from(done)), l.Select(first, head, tail), trips, partial)
		return l.If(first, func() []*ir.Value { return middle(partial) }, func() []*ir.Value { return partial })
	})
}

// countTrips returns the length of a loop in 64 bits, so that it cannot wrap and its range stays known.
func countTrips(b *ir.Builder, lo, hi *ir.Value) *ir.Value {
	return b.Max(b.Sub(b.Convert(ir.I64, hi), b.Convert(ir.I64, lo)), b.Zero(ir.I64))
}

// finish folds the partial reductions into the loop's results.
func (l *loopEmitter) finish(partial []*ir.Value) {
	b, loop := l.newBody(1), l.loop
	for k, registers := range b.unflatten(loop.Carried(), partial) {
		l.Bind(loop.Results[k], b.reduce(loop.Carried()[k], registers, l.Map(loop.Initial()[k])))
	}
}

// whole runs so many full vectors from the iteration start, and returns their partial reductions.
func (b *body) whole(start, rounds *ir.Value) []*ir.Value {
	if b.origin = start; rounds.IsInt(1) {
		return b.iterate(start, nil, b.identities())
	}
	b.startLags()
	defer b.finishLags()
	counter := ir.Counter{Lo: b.Int(0), Hi: rounds, Schedule: ir.Serial}
	return b.For(counter, b.identities(), func(round *ir.Value, partial []*ir.Value) []*ir.Value {
		return b.iterate(b.Add(start, b.MulInt(round, b.width())), nil, partial)
	})
}

// masked runs count iterations from start, where count is an i64 below a few vectors. If the loop has enough
// trips the last vector overlaps others, so that every lane is one of its iterations. Those lanes run again if
// that does no harm.
func (b *body) masked(start, count, trips *ir.Value, partial []*ir.Value) []*ir.Value {
	const longest = 64
	n := b.Convert(ir.I32, b.Max(b.Min(count, b.IntOf(ir.I64, longest)), b.Zero(ir.I64)))
	repeats, overlaps := b.isRepeatable(), b.Le(b.IntOf(ir.I64, int64(b.width())), trips)
	if !repeats && b.storesUnconditionally() {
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

// storesUnconditionally reports whether the loop has a store that every iteration certainly makes.
func (l *loopEmitter) storesUnconditionally() bool {
	return slices.ContainsFunc(l.loop.Body().Values, l.isCertainStore) && l.loop.Body().End.Op == ir.OpYield &&
		l.loop.Body().Find(func(v *ir.Value) bool { return v.Op == ir.OpCheck || v.Op == ir.OpLoop || v.Op == ir.OpUnreachable }) == nil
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

// iterate emits the loop's body for the lanes from the iteration first on.
func (b *body) iterate(first *ir.Value, mask vector, partial []*ir.Value) []*ir.Value {
	b.mask = mask
	b.Bind(b.loop.Index(), first)
	b.bindAll(b.loop.Carried(), partial)
	finish := b.deferFailures()
	yielded := b.block(b.loop.Body())
	b.prefetchSweeps()
	finish()
	next := b.pass(yielded, b.loop.Carried())
	if mask == nil {
		return next
	}
	return b.blend(b.loop.Carried(), mask, next, partial)
}

// identities returns the registers of reductions that have seen nothing.
func (b *body) identities() []*ir.Value {
	var registers []*ir.Value
	for _, carried := range b.loop.Carried() {
		registers = append(registers, b.splat(b.Const(carried.Type, ir.Identity(carried.Reduction(), carried.Type)))...)
	}
	return registers
}

// merge folds the partial reductions of a wider body into this one's.
func (b *body) merge(partial []*ir.Value, wide *body, more []*ir.Value) []*ir.Value {
	var merged []*ir.Value
	extra := wide.unflatten(b.loop.Carried(), more)
	for k, total := range b.unflatten(b.loop.Carried(), partial) {
		carried := b.loop.Carried()[k]
		for rest := extra[k]; len(rest) > 0; rest = rest[len(total):] {
			total = b.lanewise(carried.Reduction(), carried.Type, rest[:len(total)], total)
		}
		merged = append(merged, total...)
	}
	return merged
}

// reduce folds the lanes of a partial reduction, in pairs, into the scalar total.
func (b *body) reduce(carried *ir.Value, registers vector, total *ir.Value) *ir.Value {
	op := carried.Reduction()
	if carried.Type == ir.Bool {
		registers = b.lanewise(ir.OpSelect, ir.I32, registers, b.splat(b.Int(1)), b.splat(b.Int(0)))
	}
	for len(registers) > 1 {
		registers = vector{b.instruction(op, registers[0].Type, registers[1], registers[0])}
	}
	x := registers[0]
	for half := int(x.Type.Lanes) / 2; half > 0; half /= 2 {
		sources := make([]int, x.Type.Lanes)
		for lane := range sources {
			sources[lane] = lane ^ half
		}
		x = b.instruction(op, x.Type, b.Shuffle(x, x, sources), x)
	}
	return b.Binary(op, b.Convert(carried.Type, b.Extract(x, 0)), total)
}
