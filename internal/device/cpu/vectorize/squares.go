package vectorize

import (
	"math/bits"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// square is loads, or stores, of neighbouring elements at places that lie far apart from lane to lane, as
// when each lane walks along a row or looks up a colour. Each lane moves one whole register, and
// shuffles transpose them: loads at the first of the accesses, and stores at the last.
type square struct {
	accesses []*ir.Value // by distance from the lowest; they may end early, and loads may leave gaps
	last     *ir.Value
	// whole says that each running lane accesses all of its register.
	whole bool
}

func isFarApart(index shape) bool {
	return index.varying || index.stride > opt.MaxChannels || index.stride < -opt.MaxChannels
}

// findSquares returns the squares of a loop, by access.
func (t Target) findSquares(s *shapes, dependences opt.Dependences) map[*ir.Value]*square {
	squares := map[*ir.Value]*square{}
	for members := range families(s, dependences, isFarApart) {
		n := t.lanes() * 32 / ir.ValueOf(members[0].View().Type.Elem).Bits()
		isLoad, distinct := members[0].Op == ir.OpLoad, members
		if isLoad { // which are the same, since no store comes between
			distinct = slices.CompactFunc(slices.Clone(members), func(x, y *ir.Value) bool { return distanceOf(x) == distanceOf(y) })
		}
		for start, end := 0, 0; start < len(distinct); start = end {
			q, taken := squareFrom(distinct[start:], n)
			if end = start + taken; !q.whole && end >= n {
				if overlapping, _ := squareFrom(distinct[end-n:], n); overlapping.whole && (isLoad || overlapping.last == q.last) {
					q = overlapping
				}
			}
			for ; len(members) > 0 && (end == len(distinct) || members[0] != distinct[end]); members = members[1:] {
				if q.whole || taken > 1 && isLoad || taken > opt.MaxChannels && q.isDense() && t.hasMaskRegisters() {
					squares[members[0]] = q
				}
			}
		}
	}
	return squares
}

// squareFrom returns the square that the leading members of a family make, and how many those are.
func squareFrom(members []*ir.Value, n int) (q *square, taken int) {
	accesses, last, taken := firstWindow(members, n)
	q = &square{accesses: accesses, last: last}
	q.whole = taken == n && q.isDense()
	return q, taken
}

// isDense reports whether each running lane makes all accesses, and they leave no gap.
func (q *square) isDense() bool {
	return !slices.ContainsFunc(q.accesses, func(v *ir.Value) bool { return v == nil || !v.Predicate().IsTrue() })
}

func (q *square) columnOf(access *ir.Value) int {
	return distanceOf(access) - distanceOf(q.accesses[0])
}

// loadSquare returns one load of a square, reading all of them if this is the first.
func (b *body) loadSquare(v *ir.Value) vector {
	q, count := b.squares[v], b.registerCount(v.Type)
	switch {
	case b.transposed[q] != nil:
	case !q.whole:
		b.transposed[q] = b.readIfInside(q, v)
	case b.mask == nil:
		b.transposed[q] = b.readSquare(q, v, b.runsOf(q, v))
	default:
		b.transposed[q] = b.If(b.anyOf(b.mask), func() []*ir.Value { return b.readSquare(q, v, b.runsOfRunning(q, v)) },
			func() []*ir.Value { return slices.Repeat(b.splat(b.Zero(v.Type)), len(q.accesses)) })
	}
	x := b.transposed[q][q.columnOf(v)*count:][:count:count]
	if v.Predicate().IsTrue() {
		return x
	}
	return b.lanewise(ir.OpSelect, v.Type, b.vectorOf(v.Predicate()), x, b.splat(b.Zero(v.Type)))
}

// readIfInside reads a square at its first load. It falls back on gathers unless each lane's whole register lies inside the array.
func (b *body) readIfInside(q *square, first *ir.Value) vector {
	view, own := b.Map(first.View()), q.columnOf(first)
	indices := func(column int) vector {
		return b.lanewise(ir.OpAdd, ir.I32, b.vectorOf(first.Indices()[0]), b.splat(b.Int(column-own)))
	}
	inside := func(column, room int) vector {
		return b.lanewise(ir.OpWithin, ir.Bool, indices(column), b.splat(b.Max(b.AddInt(view.Extents()[0], 1-room), b.Int(0))))
	}
	return b.IfRare(b.Not(b.allOf(inside(0, int(b.registerType(first.Type).Lanes)))), func() []*ir.Value {
		return b.columns(q, first, func(k int) vector { return b.gather(view, indices(k), b.within(inside(k, 1))) })
	}, func() []*ir.Value { return b.readSquare(q, first, b.runsOf(q, first)) })
}

func (b *body) readSquare(q *square, first *ir.Value, runOf func(lane int) run) vector {
	t := b.registerType(first.Type)
	byColumn := make([]vector, t.Lanes)
	for start := 0; start < b.width(); start += len(byColumn) {
		rows := make(vector, t.Lanes)
		for lane := range rows {
			rows[lane] = b.access(ir.OpRead, t, runOf(start+lane), nil)
			b.prefetchPixel(first, runOf(start+lane))
		}
		for k, register := range b.transpose(rows) {
			byColumn[k] = append(byColumn[k], register)
		}
	}
	return b.columns(q, first, func(k int) vector { return byColumn[k] })
}

// columns returns the values of the loads of a square, one after another, with zeros for its gaps.
func (b *body) columns(q *square, first *ir.Value, column func(k int) vector) (all vector) {
	for k, load := range q.accesses {
		if load == nil {
			all = append(all, b.splat(b.Zero(first.Type))...)
		} else {
			all = append(all, column(k)...)
		}
	}
	return all
}

func (b *body) storeSquare(q *square) {
	t, runOf := b.registerType(q.last.Stored().Type), b.runsOf(q, q.last)
	n := int(t.Lanes)
	var mask vector
	if !q.whole {
		mask = b.maskFor(t, b.lanesBelow(b.Int(len(q.accesses))))[:1]
	}
	for k := range b.width() / n {
		columns := make(vector, n)
		for i := range columns {
			columns[i] = b.vectorOf(q.accesses[i%len(q.accesses)].Stored())[k]
		}
		for lane, row := range b.transpose(columns) {
			b.When(b.isRunning(k*n+lane), func() { b.access(ir.OpWrite, ir.Void, runOf(k*n+lane), nil, append(vector{row}, mask...)...) })
		}
	}
}

func (b *body) isRunning(lane int) *ir.Value { return b.hasLane(b.maskBits(b.mask), b.Int(lane)) }

// runsOfRunning is runsOf, but a lane that is off gets the start of the array, which has room if any lane is on.
func (b *body) runsOfRunning(q *square, access *ir.Value) func(lane int) run {
	runOf := b.runsOf(q, access)
	return func(lane int) run {
		r := runOf(lane)
		r.index = b.Select(b.isRunning(lane), r.index, b.Int(-r.distance))
		return r
	}
}

// runsOf returns what gives the elements of a square that a lane has, given an access whose index has been emitted.
func (b *body) runsOf(q *square, access *ir.Value) func(lane int) run {
	index := access.Indices()[0]
	indexOf := func(lane int) *ir.Value { return b.indexOfLane(index, lane, 0) }
	if form, _ := (opt.Affines{}).Of(index).Split(access.Block); slices.ContainsFunc(form.Terms, func(t opt.Term) bool { return b.of(t.Atom).varying }) {
		read := b.laneReader(index) // nothing could be hoisted, and a load for each lane is cheapest
		indexOf = func(lane int) *ir.Value { return read(b.Int(lane)) }
	}
	return func(lane int) run { return run{b.Map(access.View()), indexOf(lane), -q.columnOf(access)} }
}

// indexOfLane returns one lane of an old i32. Sums are taken apart, so that their invariant terms leave inner loops.
func (b *body) indexOfLane(old *ir.Value, lane, depth int) *ir.Value {
	const maxDepth = 8
	switch s := b.of(old); {
	case !s.varying:
		return b.AddInt(b.Map(old), lane*int(s.stride))
	case depth < maxDepth && (old.Op == ir.OpAdd || old.Op == ir.OpMul && old.Args[1].IsConst()):
		return b.Binary(old.Op, b.indexOfLane(old.Args[0], lane, depth+1), b.indexOfLane(old.Args[1], lane, depth+1))
	}
	return b.laneOf(b.vectors[old], lane)
}

// transpose exchanges registers and lanes, by the shuffles that processors do fastest: first it deals out
// pieces of 128 bits, which leaves half the registers unused if few columns are, and then it interleaves within each.
func (b *body) transpose(x vector) vector {
	n, piece := len(x), 128/x[0].Type.Bits()
	rounds, inPiece := bits.Len(uint(n))-1, bits.Len(uint(piece))-1
	for step := range rounds {
		round := (step + inPiece) % rounds
		distance := 1 << round
		source := func(lane, upper int) int { return (lane/piece*2+upper)*piece + lane%piece }
		if distance < piece {
			distance = piece / 2 >> round
			source = func(lane, upper int) int { return lane&^(piece-1) + upper*piece/2 + lane%piece/2 + lane%2*n }
		}
		next := make(vector, n)
		for k := range next {
			sources := make([]int, n)
			for lane := range sources {
				sources[lane] = source(lane, k&distance/distance)
			}
			next[k] = b.Shuffle(x[k&^distance], x[k|distance], sources)
		}
		x = next
	}
	return x
}
