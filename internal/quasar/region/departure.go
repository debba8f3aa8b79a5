package region

import (
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// departureWork is what it costs to leave compiled code in the middle of a loop, and to enter it again.
const departureWork = 10 * entryWork

// conclude turns the result of a loop's latest variant into what the interpreter does next.
func (a *Accelerator) conclude(o interp.Offer, r *lower.Region, rest *interp.Rounds, result value.Value) interp.Outcome {
	code := codeOf(result)
	switch code {
	case lower.LoopFinished:
		return interp.Finished
	case lower.LoopReturned:
		return interp.Returned
	}
	s, begun := a.siteOf(o), result.Item(1).Int()
	if rest != nil {
		rest.Next += begun
	}
	o.Site.Unfinished = legsOf(s.ran.Departures[code-lower.FirstDeparture], result)
	// A branch that is taken all the time is better met by the interpreter. Only whole rounds are a gain.
	const longestRest = 4096
	if a.policy == WhenWorthwhile && estimate(r, begun-1) < departureWork+workPerBoxedWord*float64(s.boxedWords) {
		s.rest = min(2*s.rest+1, longestRest)
	} else {
		s.rest /= 2
	}
	o.Site.Skip = s.rest
	return interp.Departed
}

// codeOf returns how a loop region has ended.
func codeOf(result value.Value) int {
	if result.IsNumber() {
		return result.Int()
	}
	return result.Item(0).Int()
}

func legsOf(d lower.Departure, result value.Value) []interp.Leg {
	legs, next := make([]interp.Leg, len(d.Legs)), 2
	for i, leg := range d.Legs {
		legs[i] = interp.Leg{Statements: leg.Statements, Loop: leg.Loop}
		if _, counts := leg.Loop.(*syntax.For); counts {
			legs[i].Rounds = value.Range{First: result.Item(next), Step: result.Item(next + 1), Count: result.Item(next + 2).Int()}
			next += 3
		}
	}
	return legs
}
