package lower

import "github.com/blazar-lang/blazar/internal/ir"

// A debugger can pause only between the rounds of a region's own loop. So under one, a region may not hold another of
// the user's host loops that looks long: the interpreter then comes to that loop, and offers it by itself.

// Work is counted in operations of the IR.
const (
	// longWork takes a second or so.
	longWork = 4e9
	// heavyRound is so much that entering the loop from the interpreter costs nothing beside it.
	heavyRound   = 1e5
	guessedTrips = 32
)

// Length is the work of a region for the values that it was translated with. For a sliced loop it is that of one round.
type Length struct {
	Work float64
	// IsGuess says that it has a loop or a call that may take any time.
	IsGuess bool
}

type measurer struct {
	*lowerer
	typicals map[*ir.Value]typical
}

type typical struct {
	bits    ir.Bits
	isKnown bool
}

func (t typical) int() int64 { return int64(int32(t.bits)) }

// measure sets the region's Length, or refuses it.
func (l *measurer) measure() {
	body := l.entry.b.Func.Body
	l.calling.Length.Work, l.calling.Length.IsGuess = l.workOf(body), body.Find(l.isOpenEnded) != nil
	if isLight := l.region.Kind == CallRegion && l.calling.Length.Work < heavyRound && l.calling.Result != nil; !isLight {
		l.refuseOpenEnds(body)
	}
}

func (l *measurer) workOf(block *ir.Block) (work float64) {
	for _, v := range block.Values {
		round := 1.0
		for _, inner := range v.Blocks {
			round += l.workOf(inner)
		}
		if l.isSlicedLoop(v) {
			work += round
			continue
		}
		whole := round * l.tripsOf(v)
		if work += whole; whole > longWork || v.Op == ir.OpLoop && round > heavyRound {
			l.refuseIfWritten(v)
		}
	}
	return work
}

// refuseOpenEnds refuses an outermost loop that may take any time. Only a light function, which is compiled for being
// called often, would suffer from that.
func (l *measurer) refuseOpenEnds(block *ir.Block) {
	for _, v := range block.Values {
		if !v.IsLoop() {
			for _, inner := range v.Blocks {
				l.refuseOpenEnds(inner)
			}
		} else if !l.isSlicedLoop(v) && l.mayLast(v) {
			l.refuseIfWritten(v)
		}
	}
}

// mayLast reports whether a loop may take any time. In a few rounds only a loop of the user's counts as that.
func (l *measurer) mayLast(loop *ir.Value) bool {
	return l.isOpenEnded(loop) || loop.Body().Find(func(v *ir.Value) bool {
		return l.isOpenEnded(v) && (l.hostLoops[v.Site.Span] || l.tripsOf(loop) > maxFixedNumber)
	}) != nil
}

// isOpenEnded reports whether an operation is a call, or a loop whose length depends on more than sizes and counters.
func (l *measurer) isOpenEnded(v *ir.Value) bool {
	if v.Op == ir.OpFor && l.typical(v.Args[0]).isKnown && l.typical(v.Args[1]).isKnown {
		return false
	}
	return v.Op == ir.OpCall || v.IsLoop() && !l.isSlicedLoop(v)
}

func (l *measurer) isSlicedLoop(v *ir.Value) bool { return l.region.Sliced && l.isOwnLoop(v) }

func (l *measurer) refuseIfWritten(v *ir.Value) {
	if v.IsLoop() && l.hostLoops[v.Site.Span] {
		panic(&Refusal{Site: v.Site, Reason: "a debugger must be able to pause it"})
	}
}

func (l *measurer) tripsOf(v *ir.Value) float64 {
	switch {
	case l.isOpenEnded(v):
		return guessedTrips
	case v.Op == ir.OpFor:
		return max(0, float64(l.typical(v.Args[1]).int()-l.typical(v.Args[0]).int()))
	}
	return 1
}

// typical returns what a value is for the present arguments, with every counter halfway.
func (l *measurer) typical(v *ir.Value) typical {
	t, seen := l.typicals[v]
	if seen {
		return t
	}
	arg, isArgument := l.argumentOf[v]
	switch loop := v.CountedBy(); {
	case isArgument:
		t = typical{l.arguments[arg].sample, true}
	case v.IsConst():
		t = typical{ir.Bits(v.Int), true}
	case loop != nil:
		lo, hi := l.typical(loop.Args[0]), l.typical(loop.Args[1])
		t = typical{ir.Bits((lo.int() + hi.int()) / 2), lo.isKnown && hi.isKnown}
	case v.Op >= ir.OpAdd && v.Op <= ir.OpWrap:
		var operands [3]ir.Bits
		t.isKnown = true
		for i, operand := range v.Args {
			operands[i], t.isKnown = l.typical(operand).bits, t.isKnown && l.typical(operand).isKnown
		}
		t.bits = ir.Eval(v.Op, v.Type, v.Args[0].Type, operands[0], operands[1], operands[2])
	}
	l.typicals[v] = t
	return t
}
