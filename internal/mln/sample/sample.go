// Package sample estimates probabilities with Markov chains: Gibbs sampling, and MC-SAT.
//
// Both move by one exact step: a set of variables is drawn anew, given all the others, by listing its possible values.
// Gibbs draws by score, and takes together the variables that hard or heavy formulas tie. MC-SAT first draws a lower
// bound for each table, and then draws evenly among the worlds within all bounds, taking together the variables that
// the bounds tie. A set with too many possibilities moves in small pieces. So neither has the bias of a SAT heuristic,
// and both cross between worlds that hard formulas keep apart. Bounds make MC-SAT slow to give up a heavy weight for
// another, so each of its steps follows one of Gibbs.
//
// The error is the spread between independent chains, so it grows when they mix slowly. No sampler can report a
// region that none of its chains has found. A seed gives the same answer on any number of threads.
package sample

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/progress"
)

// Options configure a run.
type Options struct {
	// Slice chooses MC-SAT.
	Slice bool
	// Each of at least two chains counts so many sweeps over all variables, after a fifth as many that it discards.
	Steps, Chains int
	Seed          uint64
	Threads       int
}

// Estimate is a probability with its standard error.
type Estimate struct{ Probability, Error float64 }

// ErrNoWorld says that the search for a first world has given up.
var ErrNoWorld = errors.New("the sampler has found no world that satisfies the hard formulas")

// Run estimates how likely each expression is to have a truth above 0.
func Run(ctx context.Context, t *factor.Tables, questions []factor.Expression, options Options) ([]Estimate, error) {
	const reportEvery = 1 << 14 // moves
	m, warmUp := newModel(t), (options.Steps+4)/5
	// Whole numbers add up the same in any order.
	sums, squares := make([]int64, len(questions)), make([]uint64, len(questions))
	var mutex sync.Mutex
	done, stepsEach := 0.0, 1+reportEvery/(1+len(m.Variables))
	advance := func() {
		mutex.Lock()
		defer mutex.Unlock()
		done += float64(stepsEach)
		progress.From(ctx).Report("sampling", done, float64(options.Chains)*float64(warmUp+options.Steps))
	}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(options.Threads)
	for number := range options.Chains {
		group.Go(func() error {
			c := newChain(m, rand.New(rand.NewPCG(options.Seed, uint64(number))))
			err := c.start(running)
			movers, seen := []*chain{c}, newTally(m, questions)
			if options.Slice {
				movers = append(movers, c.slicer())
			}
			for step := -warmUp; step < options.Steps && err == nil; step++ {
				for _, mover := range movers {
					// Weights that grow at first let a chain settle where the probability is.
					mover.sweep(min(1, 2*float64(step+warmUp+1)/float64(warmUp)))
				}
				if step >= 0 {
					seen.add(c.world, questions)
				}
				if (step+warmUp+1)%stepsEach == 0 {
					advance()
				}
				err = running.Err()
			}
			mutex.Lock()
			defer mutex.Unlock()
			for i, question := range questions {
				n := seen.hitsOf(i, question[0], int64(options.Steps))
				sums[i], squares[i] = sums[i]+n, squares[i]+uint64(n*n)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	estimates := make([]Estimate, len(questions))
	for i, question := range questions {
		if estimates[i] = estimate(float64(sums[i]), float64(squares[i]), options); question[0].Op == factor.Constant {
			estimates[i].Error = 0
		}
	}
	return estimates, nil
}

// estimate takes the sums of the chains' hits and of their squares.
func estimate(sum, squares float64, options Options) Estimate {
	// An event that was never seen may still be worth a few samples.
	const unseen = 3
	chains, samples := float64(options.Chains), float64(options.Chains*options.Steps)
	variance := max(0, squares-sum*sum/chains) / (chains - 1)
	return Estimate{sum / samples, math.Sqrt(chains*variance+unseen*unseen) / samples}
}
