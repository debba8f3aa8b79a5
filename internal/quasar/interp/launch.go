package interp

import (
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/progress"
	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// launch is a Launch that is being prepared or interpreted. Its memory is reused.
type launch struct {
	Launch
	site  *callSite
	start *frame
	// shared holds the current block's arrays, one for each place that asks for one.
	shared  map[*callSite]value.Value
	threads *check.Group // nil unless the kernel is checked
	started atomic.Int64 // counts the threads
	// number tells launches apart for a debugger, and current is the row-major number of the thread that runs.
	number, current int
	// Room for the extents as they are given, and for those of the grid and the block.
	given  [syntax.MaxRank]int
	fitted [2][syntax.MaxRank]int
}

func (t *thread) newLaunch() *launch {
	if n := len(t.spareLaunches); n > 0 {
		l := t.spareLaunches[n-1]
		t.spareLaunches = t.spareLaunches[:n-1]
		return l
	}
	return &launch{}
}

// chooseKernel returns the kernel that a launch names, and a frame that holds its arguments.
func (t *thread) chooseKernel(args []value.Value) (*value.Closure, *frame) {
	site, kernel, passed := t.site, args[len(args)-1], args[1:len(args)-1]
	if c := kernel.Closure(); c != nil && c.Func.Kind == syntax.KernelFunc {
		if start, err := t.bind(c, passed, nil); err == nil { // there is nothing to rank
			return c, start
		}
	}
	candidates := value.Candidates(kernel)
	if candidates == nil || candidates[0].Func.Kind != syntax.KernelFunc {
		t.failf(site.argument(len(args)-1), "the last argument must be a __kernel__ function, but got %s", describeFunction(kernel))
	}
	closure, start, _ := t.choose(candidates, passed, nil)
	if start == nil {
		t.failToChoose(site, candidates, passed, nil)
	}
	return closure, start
}

// startKernel implements parallel_do and serial_do.
func (t *thread) startKernel(args []value.Value, serial bool) value.Value {
	site := t.site
	closure, start := t.chooseKernel(args)
	l := t.newLaunch()
	l.Launch = Launch{Kernel: closure, Frame: &start.Frame, Serial: serial}
	l.site, l.start = site.linedUpWith(closure.Func), start
	t.push(start, l.site)
	if t.options.Cursor != nil {
		t.enterProfile(start)
		defer t.leaveProfile()
	}
	start.prepare()
	t.pop()
	if t.options.Cursor != nil {
		t.leaveProfile() // compiled code names the kernel itself
	}
	t.check(site.argument(0), l.layOut(args[0]))

	if !slices.Contains(l.Grid, 0) && !l.debug(t, site) && !l.offer(t, site) {
		l.interpret(t)
	}
	var result value.Value
	if closure.Func.Outputs != nil {
		result = t.unsharedResults(start.outputs())
	}
	start.release()
	l.Launch, l.start, l.shared = Launch{}, nil, nil
	t.spareLaunches = append(t.spareLaunches, l)
	return result
}

// offer reports whether the accelerator has run the launch.
func (l *launch) offer(t *thread, site *callSite) bool {
	if t.isChecked(l.Kernel.Func) || !t.due(site.offer) {
		return false
	}
	done, err := t.options.Accelerator.Launch(t.offer(site.offer, t.top), &l.Launch)
	t.check(site.at, err)
	return done
}

func describeFunction(v value.Value) string {
	if v.Kind() == value.FunctionKind {
		return "the ordinary " + value.Format(v)
	}
	return value.Describe(v)
}

// linedUpWith returns the site of a launch with its arguments lined up with the kernel's parameters.
func (site *callSite) linedUpWith(kernel *syntax.Function) *callSite {
	if site.kernel == kernel {
		return site.lined
	}
	lined := &callSite{at: site.at, device: true}
	site.kernel, site.lined = kernel, lined
	for next := 1; len(lined.args) < len(kernel.Params) && next < len(site.args)-1; {
		lined.args = append(lined.args, site.args[next])
		if kernel.Params[len(lined.args)-1].Special == syntax.Ordinary {
			next++
		}
	}
	return lined
}

// reach is what the functions that a kernel may call use.
type reach struct {
	*program
	barriers, sharing bool
	seen              map[*value.Closure]bool
}

// add takes in the functions that v stands for, and those that they hold in turn.
func (r *reach) add(v value.Value) {
	for _, c := range value.Candidates(v) {
		if r.seen[c] {
			continue
		}
		r.seen[c] = true
		r.barriers, r.sharing = r.barriers || c.Func.HasBarrier, r.sharing || r.codeOf(c).usesShared
		for i := range c.Captured {
			r.add(c.Capture(i))
		}
	}
}

func (l *launch) reach() reach {
	r := reach{l.start.code.program, l.start.code.HasBarrier, l.start.code.usesShared, map[*value.Closure]bool{}}
	for _, v := range l.start.Slots {
		if v.Kind() == value.FunctionKind {
			r.add(v)
		}
	}
	return r
}

func (l *launch) interpret(t *thread) {
	outer, wait := t.launch, t.wait
	t.launch, t.wait = l, nil
	block := l.Block
	if block == nil {
		block = l.Grid
	}
	blocks := make([]int, len(block))
	for d := range blocks {
		blocks[d] = l.Grid[d] / block[d]
	}
	barriers := l.reach().barriers
	if l.threads = nil; t.isChecked(l.Kernel.Func) {
		l.threads = t.checker.Begin(check.Threads{IsKernel: true, InOrder: l.Serial, HasBarriers: barriers, Describe: l.describe}, l.start.Slots)
		defer t.checker.End()
	}
	if meter := progress.From(t.ctx); meter != nil && outer == nil {
		l.started.Store(0)
		meter.Watch(l)
		defer meter.Unwatch(l)
	}
	for blockIndex := range points(blocks) {
		if l.shared = nil; l.threads != nil {
			l.threads.NextBlock()
		}
		frames := func(yield func(int, *frame) bool) {
			for blockPos := range points(block) {
				number := 0
				for d, extent := range l.Grid {
					number = number*extent + blockIndex[d]*block[d] + blockPos[d]
				}
				if l.started.Add(1); !yield(number, l.point(t, block, blockIndex, blockPos)) {
					return
				}
			}
		}
		if barriers {
			l.runTogether(t, frames)
			continue
		}
		for number, f := range frames {
			l.resume(number)
			l.runPoint(t, f)
			l.copyOutputs(l.start, f)
			f.release()
		}
	}
	t.launch, t.wait = outer, wait
}

// Progress implements progress.Kernel.
func (l *launch) Progress() (*source.Site, float64) {
	share := float64(l.started.Load())
	for _, extent := range l.Grid {
		share /= float64(extent)
	}
	return &source.Site{Span: l.site.at}, share
}

// describe names a thread by its row-major number in the grid.
func (l *launch) describe(thread int) string {
	if len(l.Grid) == 1 {
		return fmt.Sprint("the thread at pos ", thread)
	}
	return "the thread at pos " + check.FormatPoint(l.Grid, thread)
}

// resume notes which thread runs next.
func (l *launch) resume(thread int) {
	if l.current = thread; l.threads != nil {
		l.threads.Resume(thread)
	}
}

// points yields the coordinates within some extents in row-major order, in one reused slice.
func points(extents []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		p := make([]int, len(extents))
		for yield(p) {
			d := len(p) - 1
			for ; d >= 0 && p[d] == extents[d]-1; d-- {
				p[d] = 0
			}
			if d < 0 {
				return
			}
			p[d]++
		}
	}
}

// point returns the frame of one thread of the kernel.
func (l *launch) point(t *thread, block, blockIndex, blockPos []int) *frame {
	f := l.start.code.newFrame()
	copy(f.Slots, l.start.Slots)
	f.resident = l.start.resident
	for i, p := range f.Func.Params {
		if p.Special == syntax.Ordinary {
			continue
		}
		component := func(d int) int {
			if d >= len(block) {
				return specialComponent(p.Special, 1, 1, 0, 0)
			}
			return specialComponent(p.Special, l.Grid[d], block[d], blockIndex[d], blockPos[d])
		}
		like := f.Slots[i].Array()
		if like == nil {
			f.Slots[i] = value.Cast(value.Int(component(0)), f.Slots[i].Elem())
			continue
		}
		vector := t.newArray(&p.At, like.Elem(), like.Shape()...)
		for d := range like.Len() {
			value.SetAt(vector, d, value.Int(component(d)))
		}
		f.Slots[i] = value.Short(vector)
	}
	return f
}

func specialComponent(special syntax.Special, grid, block, blockIndex, blockPos int) int {
	switch special {
	case syntax.Pos:
		return blockIndex*block + blockPos
	case syntax.BlockPos:
		return blockPos
	case syntax.BlockDim:
		return block
	case syntax.BlockIndex:
		return blockIndex
	case syntax.BlockCount:
		return grid / block
	default:
		return 1
	}
}

func (l *launch) runPoint(t *thread, f *frame) {
	t.push(f, l.site)
	if f.line = l.start.line; f.line != nil {
		t.options.Cursor.Move(f.line)
	}
	f.runBody()
	t.pop()
}

// copyOutputs hands on the kernel's outputs, which all its threads have in common.
func (l *launch) copyOutputs(to, from *frame) {
	for _, p := range l.Kernel.Func.Outputs {
		to.Slots[p.Name.Binding.Slot] = from.Slots[p.Name.Binding.Slot]
	}
}

// runTogether runs the threads of a block in turn, each up to its next barrier.
func (l *launch) runTogether(t *thread, frames iter.Seq2[int, *frame]) {
	type coroutine struct {
		number int
		frame  *frame
		resume func() (struct{}, bool)
	}
	var live []coroutine
	for number, f := range frames {
		resume, stop := iter.Pull(func(yield func(struct{}) bool) {
			own := &thread{program: t.program, scalar: t.scalar, top: t.top, tries: t.tries, launch: l}
			own.wait = func() {
				if !yield(struct{}{}) {
					panic(abandoned{})
				}
			}
			defer recoverAbandoned()
			l.runPoint(own, f)
		})
		defer stop()
		live = append(live, coroutine{number, f, resume})
	}
	for len(live) > 0 {
		waiting := live[:0]
		for _, c := range live {
			l.copyOutputs(c.frame, l.start)
			l.resume(c.number)
			if _, atBarrier := c.resume(); atBarrier {
				waiting = append(waiting, c)
			}
			l.copyOutputs(l.start, c.frame)
		}
		if live = waiting; l.threads != nil {
			l.threads.NextPhase()
		}
	}
}

// abandoned is the panic that ends a thread at a barrier after another has failed.
type abandoned struct{}

func recoverAbandoned() {
	if r := recover(); r != nil && r != (abandoned{}) {
		panic(r)
	}
}

func isShared(name string) bool { return name == "shared" || name == "shared_zeros" }

// sharedArray implements shared and shared_zeros.
func (t *thread) sharedArray(dims []value.Value, zeroed bool) value.Value {
	l := t.launch
	if l == nil {
		t.failf(t.site.at, "shared memory exists only inside a kernel")
	}
	if v, made := l.shared[t.site]; made {
		return v
	}
	v := t.constructArray(t.site, value.ArrayOf(value.NumberOf(t.scalar), syntax.AnyExtent), dims)
	if l.shared == nil {
		l.shared = map[*callSite]value.Value{}
	}
	if l.shared[t.site] = v; l.threads != nil {
		if l.threads.Share(v); !zeroed {
			t.checker.Unset(v.Array(), t.site.at)
		}
	}
	return v
}
