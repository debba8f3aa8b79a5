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

// measure sets the region's Length, or refuses it.
func (l *lowerer) measure() {
	if l.Debugger == nil {
		return
	}
	body := l.entry.b.Func.Body
	l.calling.Length.Work, l.calling.Length.IsGuess = l.workOf(body), body.Find(l.isOpenEnded) != nil
	if isLight := l.region.Kind == CallRegion && l.calling.Length.Work < heavyRound && l.calling.Result != nil; !isLight {
		l.refuseOpenEnds(body)
	}
}

func (l *lowerer) workOf(block *ir.Block) (work float64) {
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
func (l *lowerer) refuseOpenEnds(block *ir.Block) {
	for _, v := range block.Values {
		if !v.IsLoop() {
			for _, inner := range v.Blocks {
				l.refuseOpenEnds(inner)
			}
		} else if !l.isSlicedLoop(v) && (l.isOpenEnded(v) || v.Body().Find(l.isOpenEnded) != nil) {
			l.refuseIfWritten(v)
		}
	}
}

// isOpenEnded reports whether an operation is a call, or a loop whose length is not known on entry.
func (l *lowerer) isOpenEnded(v *ir.Value) bool {
	if v.Op == ir.OpFor && l.onEntry(v.Args[0]) && l.onEntry(v.Args[1]) {
		return false
	}
	return v.Op == ir.OpCall || v.IsLoop() && !l.isSlicedLoop(v)
}

func (l *lowerer) isSlicedLoop(v *ir.Value) bool {
	return v.IsLoop() && l.region.Sliced && v.Site.Caller == nil && v.Site.Span == l.region.Node.Span()
}

func (l *lowerer) refuseIfWritten(v *ir.Value) {
	if v.IsLoop() && l.hostLoops[v.Site.Span] {
		panic(&Refusal{v.Site, "a debugger must be able to pause it"})
	}
}

func (l *lowerer) tripsOf(v *ir.Value) float64 {
	switch {
	case l.isOpenEnded(v):
		return guessedTrips
	case v.Op == ir.OpFor:
		lo, hi := l.term(v.Args[0]), l.term(v.Args[1])
		return max(0, float64(int32(l.assumed.values[hi]))-float64(int32(l.assumed.values[lo])))
	}
	return 1
}
