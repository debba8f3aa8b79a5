// Package vectorize maps the iterations of a parallel loop onto SIMD lanes, as ISPC does.
//
// A value is uniform across the lanes, linear in them, or varying. The first two stay scalar, and a
// varying value becomes a list of whole registers: one for each part of the vector, or two if it has 64
// bits. Several parts run side by side to hide latency. Control flow that differs by lane runs under a
// mask, as does the tail of the loop. Whatever the target has no instruction for is done lane by lane,
// so the result is machine-level IR that any target accepts.
package vectorize

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// Target is the processor to vectorise for.
type Target struct {
	ISA codegen.Target
}

// lanes returns how many 32-bit numbers a register holds.
func (t Target) lanes() int { return t.ISA.Machine().VectorBytes / 4 }

// hasMaskRegisters reports whether a masked access costs no more than a plain one.
func (t Target) hasMaskRegisters() bool { return t.ISA.Machine().Registers[regalloc.Mask].Len() > 0 }

// CacheSwitches are the parameters of a kernel that let its stores bypass the cache, and its loads be
// prefetched. They are nil in any other function.
type CacheSwitches struct{ Stream, Prefetch *ir.Value }

// Vectorize rewrites the parallel loops of f, which Choose has picked. Views must be flat, and mirror,
// wrap and math expanded.
func (t Target) Vectorize(c *opt.Context, f *ir.Func, cache CacheSwitches) {
	dependences, aliases, uses := opt.NewDependences(f), opt.NewAliases(f), opt.UseCounts(f)
	streams := streamSwitches(f, cache.Stream)
	changed, nested := false, nestedSums{}
	opt.RewriteLoops(f, func(loop *ir.Value) func(*ir.Rewriter) {
		if !loop.IsParallel() {
			p := t.findLifted(loop, aliases, uses)
			if p == nil || !c.Enabled(PartLift) {
				return nested.plan(t, loop, uses)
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
			l.slides, l.held = l.findSlides(dependences), nested[loop]
			r.BindAll(loop.Results, l.emit(streams))
		}
	})
	if changed || len(nested) > 0 {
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
	held    []*ir.Value         // the variables of nestedSums, if any
	// fillsVector says that the loop has at least as many iterations as a register has lanes.
	fillsVector bool
}

// emit returns the loop's results.
func (l *loopEmitter) emit(streams map[*ir.Value]*ir.Value) []*ir.Value {
	loop := l.loop
	if isTiny(loop) {
		l.blocks = map[block]*ir.Value{}
		return l.finish(l.spellOut())
	}
	lo, hi := l.Map(loop.Args[0]), l.Map(loop.Args[1])
	trips := countTrips(l.Builder, lo, hi)
	vectors := func() []*ir.Value { return l.finish(l.sweep(streams, lo, trips)) }
	fewest, branch := l.planEnds(), l.IfRare
	if fewest > l.lanes() {
		branch = l.If
	}
	return branch(l.Lt(trips, l.IntOf(ir.I64, int64(fewest))), func() []*ir.Value {
		return l.CopyFor(loop, ir.Counter{Lo: lo, Hi: hi, Schedule: ir.Serial}, l.MapAll(loop.Initial()))
	}, vectors)
}

// sweep returns the partial reductions, one part wide.
func (l *loopEmitter) sweep(streams map[*ir.Value]*ir.Value, lo, trips *ir.Value) []*ir.Value {
	wide, narrow := l.newBody(l.chooseParts()), l.newBody(1)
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

// finish returns the loop's results, given its partial reductions.
func (l *loopEmitter) finish(partial []*ir.Value) []*ir.Value {
	initial := l.MapAll(l.loop.Initial())
	if l.held == nil {
		return l.foldInto(initial, partial)
	}
	b := l.newBody(1)
	b.setAll(l.held, b.merge(b.getAll(l.held), b, partial))
	return initial
}

// foldInto adds the lanes of partial reductions to scalar totals.
func (l *loopEmitter) foldInto(totals, partial []*ir.Value) (results []*ir.Value) {
	b := l.newBody(1)
	for k, registers := range b.unflatten(l.loop.Carried(), partial) {
		results = append(results, b.reduce(l.loop.Carried()[k], registers, totals[k]))
	}
	return results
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
