package count

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/progress"
)

// ErrImprecise says that scores of opposite signs have cancelled too many digits of their sum.
var ErrImprecise = errors.New("counting would lose too many digits")

// Walk sums over the joint histograms of classes whose bonds reach two units at most. The logarithm of a score is then a
// quadratic form in the counts, which are chosen one type after another.
//
// A type in which a signed variable has its last value is a shadow of its base. If no shadow affects another, each
// member's are summed on their own, given the counts of the bases. That visits fewer histograms, and cancels far less.
type Walk struct {
	classes *Classes
	// types has those that are counted, class by class, and after them the shadows that are not.
	types   []walkedType
	counted int
	groups  []group
	// numbers has, by class and by its own number for a type, the place in types.
	numbers [][]int

	// pair has the logarithm for two members by their types. That of a shadow with a counted type is what it adds to its
	// base's. Most has the largest of a row from each type to the end of its class.
	pair, most [][]float64
	factorials []float64
	// rounding bounds the error of one logarithm in the tables.
	rounding float64
	// margin is how far below the logarithm of the best score a histogram is passed over.
	margin               float64
	members              int
	hasSigns, wantsPairs bool
}

type walkedType struct {
	group, base int
	own, sign   float64
	shadows     []int
}

// group is a class, as a run of counted types.
type group struct{ first, end, members int }

// NewWalk returns nil unless there are classes, and they suit one.
func (c *Classes) NewWalk() *Walk {
	if c == nil {
		return nil
	}
	types := 0
	for class := range c.classes {
		types += c.axis(int32(class)).types
	}
	if c.Mixed || types > maxTypes || slices.ContainsFunc(c.orbits, func(o orbit) bool { return len(c.bonds[o.bonds[0]].units) > 2 }) {
		return nil
	}
	w := &Walk{classes: c, hasSigns: c.graph.HasSigns()}
	if w.arrange(true); !w.separateShadows() {
		w.arrange(false)
	}
	return w
}

// arrange numbers the types and fills their tables. The class with the most histograms comes last, where steps are cheapest.
func (w *Walk) arrange(hasShadows bool) {
	c := w.classes
	order := factor.Spread([]int32{0}, len(c.classes), func(class int) int32 { return int32(class) })
	slices.SortStableFunc(order, func(x, y int32) int { return cmp.Compare(c.axis(x).histograms(), c.axis(y).histograms()) })
	w.types, w.groups, w.numbers, w.members = nil, nil, make([][]int, len(order)), 0
	// Add appends the shadows of a class, or its other types.
	add := func(at int, class int32, shadows bool) {
		signs := c.units[c.classes[class][0]].signs
		for i, own := range c.kinds[c.kindsOf[class][0]].own {
			t, isShadow := walkedType{group: at, base: len(w.types), own: own, sign: 1}, false
			if signs != nil {
				if isShadow = hasShadows && signs[i].base != i; signs[i].isNegative {
					t.sign = -1
				}
			}
			if isShadow != shadows {
				continue
			} else if isShadow {
				t.base = w.numbers[class][signs[i].base]
				w.types[t.base].shadows = append(w.types[t.base].shadows, len(w.types))
			}
			w.numbers[class][i], w.types = len(w.types), append(w.types, t)
		}
	}
	for at, class := range order {
		first, a := len(w.types), c.axis(class)
		w.numbers[class] = make([]int, a.types)
		add(at, class, false)
		w.groups, w.members = append(w.groups, group{first, len(w.types), a.members}), w.members+a.members
	}
	w.counted = len(w.types)
	for at, class := range order {
		add(at, class, true)
	}
	w.fillPairs()
}

func square(size int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, size*size), size))
}

// pairsOf visits the cells of the table of an orbit of two units, with the places of their types.
func (w *Walk) pairsOf(o orbit, visit func(cell, x, y int)) {
	second := w.numbers[o.axes[len(o.axes)-1].class]
	for i, x := range w.numbers[o.axes[0].class] {
		for j, y := range second {
			visit(i*len(second)+j, x, y)
		}
	}
}

func (w *Walk) fillPairs() {
	c, largest := w.classes, 1.0
	w.pair = square(len(w.types))
	for _, o := range c.orbits[len(c.classes):] {
		first := c.bonds[o.bonds[0]]
		log := c.tabulate(first.units, first.factors)
		w.pairsOf(o, func(cell, x, y int) {
			if w.pair[x][y], w.pair[y][x] = log[cell], log[cell]; !factor.IsForbidden(log[cell]) {
				largest = max(largest, math.Abs(log[cell]))
			}
		})
		w.wantsPairs = w.wantsPairs || len(o.wanted) > 0
	}
	for _, t := range w.types {
		if !factor.IsForbidden(t.own) {
			largest = max(largest, math.Abs(t.own)/float64(w.members))
		}
	}
	w.rounding = largest * 0x1p-52
}

// separateShadows makes their logarithms relative to those of their bases, and reports whether that is all they add.
func (w *Walk) separateShadows() bool {
	for s := w.counted; s < len(w.types); s++ {
		base := w.types[s].base
		w.types[s].own -= w.types[base].own
		for t, log := range w.pair[base][:w.counted] {
			if !factor.IsForbidden(log) {
				w.pair[s][t] -= log
			}
		}
		for other := w.counted; other <= s; other++ {
			second := w.types[other].base
			if !factor.AreClose(w.pair[s][other], w.pair[base][second]+w.pair[s][second]+w.pair[other][base]) {
				return false
			}
		}
	}
	return true
}

// Size returns how many histograms there are, and about how many additions each takes if none is passed over.
func (w *Walk) Size() (histograms, additions float64) {
	const plain, eachShadow = 8, 12
	shadows := len(w.types) - w.counted
	if additions = float64(plain + shadows*(eachShadow+w.counted/2)); shadows > 0 && w.wantsPairs {
		additions += float64(len(w.types) * len(w.types) / 4)
	}
	return w.below(0, w.groups[0].members), additions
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

// Solve fills the marginals of the graph, and returns the logarithm of the sum of its scores.
func (w *Walk) Solve(ctx context.Context, threads int) (float64, error) {
	w.prepare()
	// The most promising tasks come first, and each round starts from the best score of those before it. So what is
	// passed over does not depend on the threads.
	const longestRound = 64
	tasks, total := w.tasks(), w.newWalker()
	var walkers []*walker
	for done := 0; done < len(tasks) && tasks[done].bound >= total.top-w.margin; {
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
	return w.finish(total)
}

func (w *Walk) prepare() {
	// All that is passed over comes to less than e^-spare of the sum.
	const spare = 32
	w.margin = spare + math.Log(w.below(0, w.groups[0].members))
	w.factorials, w.most = logFactorials(w.members), square(w.counted)
	for t, row := range w.most {
		for _, g := range w.groups {
			for u := g.first; u < g.end; u++ {
				row[u] = slices.Max(w.pair[t][u:g.end])
			}
		}
	}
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
	root := state{left: w.groups[0].members, sign: 1}
	for _, t := range w.types[:w.counted] {
		root.field = append(root.field, t.own)
	}
	for _, g := range w.groups {
		root.log += w.factorials[g.members]
	}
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
