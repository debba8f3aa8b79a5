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
	accesses []*ir.Value // by distance from the lowest; loads may leave gaps, and end early
	last     *ir.Value
}

// squareCost is what each access of a square takes, in issue slots.
const squareCost = 4

func isFarApart(index shape) bool {
	return index.varying || index.stride > opt.MaxChannels || index.stride < -opt.MaxChannels
}

// findSquares returns the squares of a loop, by access.
func (t Target) findSquares(s *shapes, dependences opt.Dependences) map[*ir.Value]*square {
	squares := map[*ir.Value]*square{}
	for members := range families(s, dependences, isFarApart) {
		n := t.lanes() * 32 / ir.ValueOf(members[0].View().Type.Elem).Bits()
		for len(members) > 0 {
			accesses, last, taken := firstWindow(members, n)
			q := &square{accesses, last}
			if taken == n && members[0].Predicate().IsTrue() || taken > 1 && members[0].Op == ir.OpLoad {
				for _, v := range members[:taken] {
					squares[v] = q
				}
			}
			members = members[taken:]
		}
	}
	return squares
}

// loadSquare returns one load of a square, reading all of them if this is the first. It falls back on
// gathers unless every lane is on and its whole register lies inside the array.
func (b *body) loadSquare(v *ir.Value, mask vector) vector {
	q, t, count := b.squares[v], b.registerType(v.Type), b.registerCount(v.Type)
	own, n := slices.Index(q.accesses, v), int(t.Lanes)
	if b.transposed[q] == nil {
		view := b.Map(v.View())
		indices := func(column int) vector {
			return b.lanewise(ir.OpAdd, ir.I32, b.vectorOf(v.Indices()[0]), b.splat(b.Int(column-own)))
		}
		fits := mask
		if len(q.accesses) < n {
			room := b.lanewise(ir.OpLt, ir.Bool, b.vectorOf(v.Indices()[0]), b.splat(b.AddInt(view.Extents()[0], own+1-n)))
			if fits = room; mask != nil {
				fits = b.lanewise(ir.OpAnd, ir.Bool, mask, room)
			}
		}
		columns := func(column func(k int) vector) (all []*ir.Value) {
			for k, load := range q.accesses {
				if load == nil {
					all = append(all, b.splat(b.Zero(v.Type))...)
				} else {
					all = append(all, column(k)...)
				}
			}
			return all
		}
		b.transposed[q] = b.IfRare(b.Not(b.allOf(fits)), func() []*ir.Value {
			return columns(func(k int) vector { return b.gather(view, indices(k), mask) })
		}, func() []*ir.Value {
			byColumn, runOf := make([]vector, n), b.runsOf(q, v)
			for first := 0; first < b.width(); first += n {
				rows := make(vector, n)
				for lane := range rows {
					rows[lane] = b.access(ir.OpRead, t, runOf(first+lane), nil)
				}
				for k, register := range b.transpose(rows) {
					byColumn[k] = append(byColumn[k], register)
				}
			}
			return columns(func(k int) vector { return byColumn[k] })
		})
	}
	return b.transposed[q][own*count:][:count:count]
}

func (b *body) storeSquare(q *square) {
	n, runOf := len(q.accesses), b.runsOf(q, q.last)
	for k := range b.width() / n {
		columns := make(vector, n)
		for i, store := range q.accesses {
			columns[i] = b.vectorOf(store.Stored())[k]
		}
		for lane, row := range b.transpose(columns) {
			b.access(ir.OpWrite, ir.Void, runOf(k*n+lane), nil, row)
		}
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
	return func(lane int) run { return run{b.Map(access.View()), indexOf(lane), -slices.Index(q.accesses, access)} }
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

// transpose exchanges registers and lanes, by the shuffles that processors do fastest: first it exchanges
// pieces of 128 bits, which leaves half the registers unused if few columns are, and then it interleaves within each.
func (b *body) transpose(x vector) vector {
	n, piece := len(x), 128/x[0].Type.Bits()
	rounds, inPiece := bits.Len(uint(n))-1, bits.Len(uint(piece))-1
	for step := range rounds {
		round := (step + inPiece) % rounds
		distance := 1 << round
		source := func(lane, upper int) int { return lane&^distance + upper*distance + lane&distance/distance*n }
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
