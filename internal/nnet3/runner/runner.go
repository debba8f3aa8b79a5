// Package runner runs a network on streams of utterances.
//
// It compiles the steps of a lower.Program and packs its weights, once. Each chunk's shape is planned once too, and kept
// in a bounded cache. Chunks are then taken in order into batches of a bounded size, whatever utterances they are from,
// and each core runs a batch of its own. A core that has none helps with those of the others. Results leave in order,
// straight from the batch's memory, so the memory in use does not depend on the number of utterances.
package runner

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/nnet3/lower"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/stage"
)

// DefaultCacheCapacity is how many shapes of chunk a Runner remembers unless told otherwise.
const DefaultCacheCapacity = 64

// Options configure a Runner.
type Options struct {
	// Compiler names the device.
	Compiler *compiler.Compiler
	// Subsampling is the number of frames from one row of the output to the next; 0 means 1.
	Subsampling int
	// ChunkRows is the length of a usual chunk. It steers speed, and so rounding.
	ChunkRows int
	// The result is (y + Shift)·Scale, and with Exp the exponential of that. Shift may be nil.
	Shift []float32
	Scale float32
	Exp   bool
	// CacheCapacity bounds the shapes of chunk that are remembered; 0 means DefaultCacheCapacity.
	CacheCapacity int
	// ConsumesWeights lets New destroy the net's matrices, once it has packed them.
	ConsumesWeights bool
	// Log, if set, is given each new shape with its computation, from any goroutine.
	Log func(text string)
	// Profile, if set, is moved to the line of each node while that runs. Batches then run one at a time, on the
	// goroutine that asks for them.
	Profile *record.Cursor
}

// Runner computes the output of a network. It is safe for concurrent use unless it is profiled.
type Runner struct {
	options Options
	net     *model.Net
	// features and ivector are the widths of the net's inputs, and period is the net's.
	features, ivector, period int

	program *lower.Program
	// unfiltered is compiled for the first chunk that does not suit the program's filters.
	unfiltered func() (*lower.Program, error)
	plans      *lru.Cache[shape, *lower.Plan]
	profiler   *profiler

	workers int
	// cores has a token for each batch that is being computed, in any stream. Busy counts those being emitted too.
	cores chan struct{}
	busy  atomic.Int32
	// lanes keeps the memory of finished streams for later ones.
	lanes sync.Pool
	// spent is the time in each stage outside the compiler.
	spent [len(stage.Times{})]atomic.Int64
}

// shape names a plan.
type shape struct {
	lower.Request
	isUnfiltered bool
}

// New prepares a network.
func New(net *model.Net, o Options) (*Runner, error) {
	o.Subsampling = max(o.Subsampling, 1)
	output := net.Node("output")
	if output == nil {
		return nil, fmt.Errorf("%s has no node called output", net.Config.Name)
	}
	plans, err := lru.New[shape, *lower.Plan](cmp.Or(o.CacheCapacity, DefaultCacheCapacity))
	if err != nil {
		return nil, fmt.Errorf("the capacity of the cache: %w", err)
	}
	machine := o.Compiler.Device().Machine()
	r := &Runner{
		options: o, net: net, features: net.InputDim("input"), ivector: net.InputDim("ivector"), period: net.Period(),
		plans: plans, workers: machine.Workers,
	}
	if machine.Blocks {
		r.workers = 1
	}
	r.cores, r.profiler = make(chan struct{}, r.workers), newProfiler(net, o)
	defer r.profiler.chore("<preparing weights>")()
	start := time.Now()
	r.program = lower.New(lower.Options{
		Output: output, Subsampling: o.Subsampling, ChunkRows: o.ChunkRows, Shift: o.Shift, Scale: o.Scale, Exp: o.Exp, Machine: machine,
	})
	r.charge(stage.Build, start)
	r.unfiltered = sync.OnceValues(func() (*lower.Program, error) {
		plain := r.program.Unfiltered()
		return plain, r.compile(plain)
	})
	if err := r.profiler.compiling(func() error { return r.compile(r.program) }); err != nil {
		return nil, err
	}
	afterCompiling()
	if err := r.pack(); err != nil {
		return nil, fmt.Errorf("%s: %w", net.Config.Name, err)
	}
	return r, nil
}

func (r *Runner) compile(program *lower.Program) error {
	var group errgroup.Group
	group.SetLimit(r.workers)
	// Alike kernels come last, where they find their code rather than wait for it.
	var first, repeated []*lower.Kernel
	seen := map[string]bool{}
	for _, k := range program.Kernels() {
		if seen[k.Key] {
			repeated = append(repeated, k)
		} else {
			first, seen[k.Key] = append(first, k), k.Key != ""
		}
	}
	for _, k := range append(first, repeated...) {
		group.Go(func() error {
			computation, err := r.options.Compiler.Compile(k.Request)
			if err == nil {
				k.Code = computation.Executable
			}
			return err
		})
	}
	return group.Wait()
}

// pack packs the largest weights first, whose second copy then comes while the rest of the memory is unused.
func (r *Runner) pack() error {
	size, weights := 0, slices.Clone(r.program.Weights())
	slices.SortStableFunc(weights, func(a, b *lower.Weights) int { return cmp.Compare(b.Size(), a.Size()) })
	for _, w := range weights {
		size += w.Size()
	}
	storage, err := array.AllocateUninitialised(4 * size) // one block gets huge pages
	if err != nil {
		return err
	}
	packed := func(*lower.Weights) {}
	if r.options.ConsumesWeights {
		packed = consume(r.net, weights)
	}
	var group errgroup.Group
	group.SetLimit(r.workers)
	memory := array.Overwrite[float32](over[float32](storage, size))
	for _, w := range weights {
		own := memory[:w.Size()]
		memory = memory[w.Size():]
		group.Go(func() error {
			defer packed(w)
			return w.Pack(own)
		})
	}
	err = group.Wait()
	for _, w := range weights {
		w.Evict() // again, since reading one matrix maps parts of its neighbours
	}
	return err
}

// Columns returns the width of the result.
func (r *Runner) Columns() int { return r.program.Columns() }

func (r *Runner) charge(s stage.Stage, start time.Time) { r.spent[s].Add(int64(time.Since(start))) }

// Timings returns the compiler's, with lowering and planning counted as building, and batching as expanding.
func (r *Runner) Timings() compiler.Timings {
	timings := r.options.Compiler.Timings()
	for s := range r.spent {
		timings.Times[s] += time.Duration(r.spent[s].Load())
	}
	return timings
}

// remember keeps a plan, and forgets the oldest while they take too much memory. Those of convolutions are large.
func (r *Runner) remember(s shape, plan *lower.Plan) {
	const mostBytes, fewest = 2 << 20, 4
	r.plans.Add(s, plan)
	bytes := 0
	for _, kept := range r.plans.Values() {
		bytes += kept.Bytes()
	}
	for bytes > mostBytes && r.plans.Len() > fewest {
		if _, oldest, found := r.plans.RemoveOldest(); found {
			bytes -= oldest.Bytes()
		}
	}
}

func (r *Runner) plan(s shape) (plan *lower.Plan, err error) {
	if plan, known := r.plans.Get(s); known {
		return plan, nil
	}
	program := r.program
	if s.isUnfiltered {
		if program, err = r.unfiltered(); err != nil {
			return nil, err
		}
	}
	defer r.charge(stage.Build, time.Now())
	if plan, err = program.Plan(s.Request); err != nil {
		return nil, err
	}
	if r.remember(s, plan); r.options.Log != nil {
		r.options.Log(plan.Describe())
	}
	return plan, nil
}
