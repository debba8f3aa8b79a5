package region

import (
	"time"

	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Compiled code has no place inside it at which a debugger could stop it, since one would keep its loops from being
// parallel. Under a debugger a loop therefore runs in slices of some rounds, between which its variables are stored.
// This is the one use of a clock here; it changes where sums are rounded, and nothing else.
//
// A loop that piles up memory runs in slices too, whose length follows from counts.

const (
	// sliceTime is how long a slice should take, and so a request to pause.
	sliceTime = 150 * time.Millisecond
	// sliceWork is the number of operations that take about that long.
	sliceWork = 2e8
	// mostGrowth bounds a slice by the one before, since rounds may grow longer.
	mostGrowth = 64
)

// pace is what is known of how long the rounds of a loop take.
type pace struct {
	rounds  int       // of the next slice, or 0 before the first
	started time.Time // the latest slice, once it was compiled
	// alone is the time of a single round that was too long, while it is not known whether several take longer.
	alone time.Duration
	// least is the fewest rounds that keep the workers busy, or 0 if that is not known.
	least int
	// isWary says that the first round is interpreted, since it is light unless a loop in it never ends.
	isWary bool
	// isOpen says that the rounds are interpreted, so that the loops in them run in slices.
	isOpen bool
}

func (a *Accelerator) slices(o interp.Offer, rest *interp.Rounds) bool {
	return (a.Debugger != nil && !o.Frame.Func.At.File.Library || a.siteOf(o).pilesUp) && (rest == nil || !rest.Items.IsDefined())
}

// loopInSlices is Loop for one that runs in slices. It declines the rest of it when a debugger waits.
func (a *Accelerator) loopInSlices(o interp.Offer, rest *interp.Rounds) (interp.Outcome, error) {
	s := a.siteOf(o)
	for p := &s.pace; !p.isOpen; {
		if a.Debugger == nil {
			p.rounds = max(lower.MostPiledRounds, s.boxedWords) // each slice copies those
		}
		p.rounds = min(p.rounds, a.longestSlice)
		r, rounds := a.loopRegion(o, rest)
		planned, count := p.rounds, p.rounds
		if r.Sliced = true; rest == nil {
			r.Operands = append(r.Operands, value.Int(count))
		} else if count = rounds; 0 < planned && planned < rounds {
			last := &r.Operands[len(r.Operands)-1]
			*last, count = value.Int(last.Int()-rounds+planned), planned
		}
		result, done, err := a.attempt(o, &r, max(rounds, count))
		switch {
		case planned == 0 && p.rounds > 0 && !p.isWary:
			continue // it has been translated, and so measured
		case !done || err != nil:
			return interp.Declined, err
		case codeOf(result) != lower.LoopSuspended:
			return a.conclude(o, &r, rest, result), nil
		case count == planned && a.Debugger != nil:
			p.adjust(time.Since(p.started), a.compiler.Device().Machine().Workers)
		}
		if rest != nil {
			if rest.Next += count; rest.Next == rest.Count {
				return interp.Finished, nil
			}
		}
		if a.Debugger != nil && a.Debugger.IsWaiting() {
			break
		}
	}
	return interp.Declined, nil
}

// begin reports whether a slice that has been translated may run. The first may not, since only now is it known how
// long it should be.
func (p *pace) begin(round lower.Length) bool {
	if p.rounds > 0 {
		p.started = time.Now()
		return true
	}
	if p.rounds, p.isWary = 1, round.IsGuess && round.Work < worthwhile/10; !round.IsGuess {
		p.rounds = int(max(1, sliceWork/max(round.Work, 1)))
	}
	return false
}

// adjust chooses the next slice by how long one has taken. Long rounds may run side by side, which a slice of fewer
// than there are workers would spoil, so it times one alone and then several.
func (p *pace) adjust(taken time.Duration, workers int) {
	switch {
	case p.alone > 0 && taken < p.alone*time.Duration(p.rounds)*3/4:
		p.least, p.alone = p.rounds, 0
	case p.alone > 0:
		p.least, p.rounds, p.isOpen, p.alone = 1, 1, p.alone > 2*sliceTime, 0
	case p.least == 0 && p.rounds == 1 && taken*time.Duration(workers) > sliceTime:
		p.alone, p.rounds = taken, workers
	default:
		growth := min(float64(sliceTime)/float64(taken+1), mostGrowth)
		rounds := int(float64(p.rounds) * growth)
		if p.least != 1 {
			rounds -= rounds % workers
		}
		p.rounds = max(rounds, p.least, 1)
	}
}
