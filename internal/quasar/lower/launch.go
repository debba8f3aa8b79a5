package lower

import (
	"fmt"
	"iter"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// grid is the points of a launch, fitted to the kernel's position.
type grid struct {
	extents []*ir.Value
	// block gives the extents of a block. It is asked only if the kernel uses blocks.
	block  func() []*ir.Value
	serial bool
	// done says which threads a debugger has run, as interp.Launch does.
	done []symbol
}

// launch is a kernel whose body is being translated.
type launch struct {
	decision *decision
	around   *decision // the parallel loop that the launch is in
	// perBlock is the code that runs once for each block, before its threads. It is nil in a plain grid.
	perBlock   *ir.Block
	shared     map[syntax.Node]symbol
	hasThreads bool
	hasBarrier bool
}

// runKernel launches the current function. Its special parameters hold a zero of their type.
func (l *lowerer) runKernel(g grid) {
	frame, outer := l.frame, l.context
	defer l.at(frame.fn)()
	k := &launch{decision: l.nextDecision(), around: l.parallel, shared: map[syntax.Node]symbol{}}
	usesBlocks := k.decision.usesBlocks || slices.ContainsFunc(frame.fn.Params, func(p *syntax.Param) bool {
		return p.Special != syntax.Ordinary && p.Special != syntax.Pos && p.Special != syntax.WarpSize
	})
	schedule := ir.Serial
	if !g.serial || k.decision.hasBarrier {
		schedule = l.enterParallel()
	}
	l.noteLoop(g.serial)
	outputs := l.shareOutputs(usesBlocks)
	start := len(frame.journal)
	l.launch = k
	thread := func(components func(syntax.Special) []*ir.Value) {
		l.loops++
		l.setSpecials(components)
		l.execute()
	}
	if usesBlocks {
		l.runBlocks(g, schedule, thread)
	} else {
		first := len(l.b.Block().Values)
		var counters []*ir.Value
		l.nest(g.extents, schedule, func(pos []*ir.Value) {
			counters = slices.Clone(pos)
			l.unlessDone(g, pos, func() { thread(func(syntax.Special) []*ir.Value { return pos }) })
		})
		if k.hasBarrier && (outputs != nil || l.threadsMeet(l.emittedSince(first), counters)) {
			l.revise(&k.decision.usesBlocks)
		}
	}
	l.context = outer
	l.goOn()
	frame.undo(start)
	for _, output := range outputs {
		frame.slots[output.slot] = l.readCommon(output)
	}
}

func (l *lowerer) runBlocks(g grid, schedule ir.Schedule, thread func(func(syntax.Special) []*ir.Value)) {
	if g.block == nil {
		l.refuse("it reaches a barrier or shared memory through a field or a cell array")
	}
	b, k, block := l.b, l.launch, g.block()
	counts, threads := make([]*ir.Value, len(block)), schedule
	for d, extent := range block {
		counts[d] = b.Div(g.extents[d], extent)
	}
	if schedule == ir.Parallel {
		threads = ir.Threads
	} else if k.decision.hasBarrier {
		l.refuse("a kernel with barriers does what must run in order")
	}
	if g.serial {
		schedule = ir.Serial
	}
	k.hasThreads = len(withoutOnes(block)) > 0
	l.nest(counts, schedule, func(index []*ir.Value) {
		k.perBlock = b.Block()
		l.nest(block, threads, func(within []*ir.Value) {
			pos := make([]*ir.Value, len(block))
			for d := range pos {
				pos[d] = b.Add(b.Mul(index[d], block[d]), within[d])
			}
			components := [...][]*ir.Value{
				syntax.Pos: pos, syntax.BlockPos: within, syntax.BlockDim: block, syntax.BlockIndex: index, syntax.BlockCount: counts,
			}
			l.reach(func() { thread(func(special syntax.Special) []*ir.Value { return components[special] }) })
		})
	})
}

// setSpecials gives the special parameters their values. Beyond the grid's rank a place is 0 and a size is 1.
func (l *lowerer) setSpecials(components func(syntax.Special) []*ir.Value) {
	for i, p := range l.frame.fn.Params {
		if p.Special == syntax.Ordinary {
			continue
		}
		component := func(d int, elem array.Elem) number {
			if p.Special != syntax.WarpSize && d < len(components(p.Special)) {
				return l.cast(l.intOf(components(p.Special)[d]), elem)
			}
			isPlace := p.Special == syntax.Pos || p.Special == syntax.BlockPos || p.Special == syntax.BlockIndex
			return l.cast(l.bool(!isPlace), elem)
		}
		like := l.specialLike(l.frame.slots[i])
		if like.Kind == NumberForm {
			l.frame.set(i, component(0, like.Elem))
			continue
		}
		v := &small{arrayHeader: arrayHeader{elem: like.Elem, extents: l.ints(like.Shape)}, short: true}
		for d := range like.Shape[1] {
			v.items = append(v.items, component(d, like.Elem))
		}
		l.frame.set(i, v)
	}
}

// specialLike returns the type of a special parameter. One that the interpreter has prepared is not read, since
// its type follows from the kernel and the rank.
func (l *lowerer) specialLike(s symbol) *Form {
	in, ok := s.(*Input)
	switch {
	case !ok:
		return l.formOf(s)
	case in.sample.IsNumber():
		return &Form{Kind: NumberForm, Elem: in.sample.Elem()}
	default:
		return &Form{Kind: SmallForm, Elem: in.sample.Array().Elem(), Shape: in.sample.Shape()}
	}
}

// barrier translates syncthreads. In a kernel that has no other use for blocks it waits to see whether it matters.
func (l *lowerer) barrier() {
	k := l.launch
	if k == nil {
		if l.unit != l.entry && l.isDevice() {
			l.refuse("a function that calls itself has a barrier")
		}
		return
	}
	if k.hasBarrier = true; k.perBlock != nil {
		if l.revise(&k.decision.hasBarrier); k.hasThreads {
			l.b.Barrier()
		}
	}
}

// threadsMeet reports whether one point of a grid may touch memory that another writes.
func (l *lowerer) threadsMeet(code iter.Seq[*ir.Value], counters []*ir.Value) bool {
	var accesses []*ir.Value
	for v := range code {
		if v.Op == ir.OpCall {
			return true
		} else if v.IsAccess() {
			accesses = append(accesses, v)
		}
	}
	// own reports whether both accesses have the point's position, in the same places of their indices.
	own := func(x, y *ir.Value) bool {
		return x.View() == y.View() && !slices.ContainsFunc(counters, func(counter *ir.Value) bool {
			d := slices.Index(x.Indices(), counter)
			return !counter.IsConst() && (d < 0 || y.Indices()[d] != counter)
		})
	}
	for _, write := range accesses {
		if write.Op != ir.OpLoad && slices.ContainsFunc(accesses, func(other *ir.Value) bool {
			return other != write && l.mayAlias(write.Buffer(), other.Buffer()) && !own(write, other)
		}) {
			return true
		}
	}
	return false
}

// sharedArray implements shared and shared_zeros.
func (l *lowerer) sharedArray(args []symbol) symbol {
	k := l.launch
	if k == nil && l.unit != l.entry {
		l.refuse("a function that calls itself has shared memory")
	} else if k == nil {
		l.failf("shared memory exists only inside a kernel")
	}
	if k.shared[l.node] != nil {
		return k.shared[l.node]
	}
	a := l.allocate(arrayHeader{elem: l.Scalar, extents: l.normalised(l.dims("", args))}, true)
	if k.shared[l.node] = a; k.perBlock == nil {
		l.revise(&k.decision.usesBlocks)
		return a
	}
	if slices.ContainsFunc(a.extents, func(extent *ir.Value) bool { return !extent.Block.Encloses(k.perBlock) }) {
		l.refuse("the size of a shared array differs between threads")
	}
	// The loops over the threads join their block only when they are complete, so this comes before them.
	from := a.buffer.Block
	from.Values = slices.DeleteFunc(from.Values, func(v *ir.Value) bool { return v == a.buffer })
	a.buffer.Block, k.perBlock.Values = k.perBlock, append(k.perBlock.Values, a.buffer)
	return a
}

// startKernel implements parallel_do and serial_do.
func (l *lowerer) startKernel(all arguments, serial bool) symbol {
	last := len(all.values) - 1
	if picked, ok := all.values[last].(*oneOf); ok {
		return l.either(picked.alternatives, picked.which, func(kernel symbol) symbol {
			return l.startKernel(arguments{values: append(all.values[:last:last], kernel), written: all.written}, serial)
		})
	}
	candidates := l.candidates(all.values[last])
	if candidates == nil || functionOf(candidates[0]).Kind != syntax.KernelFunc {
		if all.written != nil {
			defer l.at(all.written[last])()
		}
		l.fail(func(fill *blanks) error {
			got := fill.value(all.values[last])
			if got.Kind() == value.FunctionKind {
				return fmt.Errorf("the last argument must be a __kernel__ function, but got the ordinary %s", got)
			}
			return fmt.Errorf("the last argument must be a __kernel__ function, but got %s", value.Describe(got))
		})
	}
	args := arguments{values: all.values[1:last]}
	if all.written != nil {
		args.written = all.written[1:last]
	}
	leave := l.enter(l.chooseOverload(candidates, args, noAlternative), args.written)
	g := l.layOut(all)
	g.serial = serial
	l.runKernel(g)
	result := l.results(nil)
	leave()
	return l.unshared(result)
}
