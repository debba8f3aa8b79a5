package count

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/progress"
)

// ErrImprecise says that scores of opposite signs have cancelled too many digits of their sum.
var ErrImprecise = errors.New("counting would lose too many digits")

// Additions returns about how many the walk is worth. If that may be more than some, it looks at how much is passed over.
func (w *Walk) Additions(few float64) float64 {
	const plain, eachShadow, eachBound, mostProbed = 8, 12, 60, 1e18
	shadows := len(w.types) - w.counted
	each := float64(plain + shadows*(eachShadow+w.counted/2))
	if shadows > 0 && w.wantsPairs {
		each += float64(len(w.types) * len(w.types) / 4)
	}
	all := w.below(0, w.groups[0].members)
	if all*each <= few || all > mostProbed {
		return all * each
	}
	return min(all*each, w.probe()*(each+eachBound))
}

// probe estimates how many states are visited, from random ways down among those that are not passed over. The method
// is Knuth's. Its first way is the most promising one, which gives a good score to compare the others with.
func (w *Walk) probe() (states float64) {
	const mostWays, fewestWays, boundsEach = 256, 16, 1 << 19
	w.prepare()
	random, ways := rand.New(rand.NewPCG(1, 3)), min(max(boundsEach/(w.members*w.counted*len(w.groups)), fewestWays), mostWays)
	w.descend(func(bounds []float64) int { return slices.Index(bounds, slices.Max(bounds)) })
	for range ways {
		states += w.descend(func(bounds []float64) int { return random.IntN(len(bounds)) })
	}
	return states / float64(ways)
}

// descend takes the scout down one way, and returns the states that there would be if all ways were like it.
func (w *Walk) descend(choose func(bounds []float64) int) (states float64) {
	k, at, next, width := w.scout, w.root(), state{field: make([]float64, w.counted)}, 1.0
	clear(k.counts)
	for at.depth < w.counted {
		var counts []int
		var bounds []float64
		for count := w.fewest(&at); count <= at.left; count++ {
			if states += width; !w.step(&at, count, &next) {
				continue
			}
			if bound := w.bound(&next); !k.isHopeless(bound) {
				counts, bounds = append(counts, count), append(bounds, bound)
			}
		}
		if counts == nil {
			return states
		}
		k.counts[at.depth], width = counts[choose(bounds)], width*float64(len(counts))
		w.step(&at, k.counts[at.depth], &next)
		at, next = next, at
	}
	k.arrive(&at, k.sums.levels[0])
	return states
}

// below counts the histograms from a type on, whose class has so many members left.
func (w *Walk) below(depth, left int) float64 {
	if depth == w.counted {
		return 1
	}
	at := w.types[depth].group
	count := histograms(left, w.groups[at].end-depth)
	for _, g := range w.groups[at+1:] {
		count *= histograms(g.members, g.end-g.first)
	}
	return count
}

// Solve fills the marginals of the graph, and returns the logarithm of the sum of its scores, or of the best.
func (w *Walk) Solve(ctx context.Context, threads int) (float64, error) {
	w.prepare()
	// The most promising tasks come first, and each round starts from the best score of those before it. So what is
	// passed over does not depend on the threads.
	const longestRound = 64
	tasks, total := w.tasks(), w.newWalker()
	total.top, total.best = w.scout.top, w.scout.best
	var walkers []*walker
	for done := 0; done < len(tasks) && !total.isHopeless(tasks[done].bound); {
		round := tasks[done:min(2*done+1, done+longestRound, len(tasks))]
		for len(walkers) < len(round) {
			walkers = append(walkers, w.newWalker())
		}
		var group errgroup.Group
		group.SetLimit(threads)
		for i := range round {
			group.Go(func() error { return walkers[i].run(ctx, &round[i], total.top) })
		}
		if err := group.Wait(); err != nil {
			return 0, err
		}
		for _, finished := range walkers[:len(round)] {
			total.absorb(finished)
		}
		done += len(round)
		progress.From(ctx).Report("counting", float64(done), float64(len(tasks)))
	}
	if w.maximise {
		return w.finishBest(total), nil
	}
	return w.finish(total)
}

func (w *Walk) finishBest(total *walker) float64 {
	if total.best == nil {
		return factor.Forbidden()
	}
	w.classes.setWorld(func(class int) (counts []int) {
		for _, t := range w.numbers[class] {
			counts = append(counts, total.best[t])
		}
		return counts
	})
	return total.top
}

func (w *Walk) prepare() {
	if w.scout != nil {
		return
	}
	w.scout, w.factorials, w.most = w.newWalker(), make([]float64, w.members+1), square(w.counted)
	// All that is passed over comes to less than e^-spare of the best score. Signs may leave a sum far below that.
	const spare, spareForSigns = 26, 10
	if !w.maximise {
		w.factorials, w.margin = logFactorials(w.members), spare+math.Log(w.below(0, w.groups[0].members))
	}
	if w.hasSigns {
		w.margin += spareForSigns
	}
	for t, row := range w.most {
		for _, g := range w.groups {
			for u := g.first; u < g.end; u++ {
				row[u] = slices.Max(w.pair[t][u:g.end])
			}
		}
	}
}

func (w *Walk) root() state {
	root := state{left: w.groups[0].members, sign: 1}
	for _, t := range w.types[:w.counted] {
		root.field = append(root.field, t.own)
	}
	for _, g := range w.groups {
		root.log += w.factorials[g.members]
	}
	return root
}

// task is a choice of the first counts.
type task struct {
	state
	counts []int
	bound  float64
}

// tasks cuts the walk into parts that threads can share, the most promising first.
func (w *Walk) tasks() (tasks []task) {
	const parts, fewest = 1 << 10, 1 << 14
	root := w.root()
	limit := max(w.below(0, root.left)/parts, fewest)
	var cut func(s state, counts []int)
	cut = func(s state, counts []int) {
		if w.below(s.depth, s.left) <= limit {
			tasks = append(tasks, task{s, slices.Clone(counts), w.bound(&s)})
			return
		}
		for n := w.fewest(&s); n <= s.left; n++ {
			if next := (state{field: make([]float64, w.counted)}); w.step(&s, n, &next) {
				counts[s.depth] = n
				cut(next, counts)
			}
		}
		counts[s.depth] = 0
	}
	cut(root, make([]int, w.counted))
	slices.SortStableFunc(tasks, func(x, y task) int { return cmp.Compare(y.bound, x.bound) })
	return tasks
}

// finish turns the sums of all tasks into marginals.
func (w *Walk) finish(total *walker) (float64, error) {
	const tolerance = 1e-8
	c, sum := w.classes, total.sums.totals[totalScore]
	if doubt := total.sums.totals[totalDoubt]; doubt > 0 && doubt > tolerance*sum {
		return 0, ErrImprecise
	} else if sum == 0 {
		return factor.Forbidden(), nil
	}
	for i, o := range c.orbits {
		var marginal []float64
		a, b := o.axes[0], o.axes[len(o.axes)-1]
		if i < len(c.classes) {
			for _, t := range w.numbers[i] {
				marginal = append(marginal, total.sums.singles[t]/sum/float64(a.members))
			}
		} else {
			lists := float64(a.members) * float64(b.members-(b.taken-1))
			w.pairsOf(o, func(_, x, y int) { marginal = append(marginal, total.sums.pairs[min(x, y)][max(x, y)]/sum/lists) })
		}
		for _, b := range slices.Concat(o.wanted...) {
			c.project(c.bonds[b], marginal)
		}
	}
	return total.unit + math.Log(sum), nil
}
