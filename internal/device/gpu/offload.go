package gpu

import (
	"errors"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/mapping"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// The exits of host code.
const (
	exitAcquire = iota // a buffer and an array.Access
	exitHandles        // acquires all that can be resolved
	exitFresh          // a buffer whose contents do not matter
	exitFetch          // a buffer, and the offset and size of an element that is about to be loaded
	exitSend           // the same, for one that has been stored
	// firstLaunch takes the work, the kernel's parameters and its sizes. It gives whether it ran, and the reductions.
	firstLaunch
)

const (
	// fewPoints is too few for a launch if each has parallel loops of its own.
	fewPoints = 8
	// mostCaptured is more than any device takes, and keeps an exit's arguments few.
	mostCaptured = 400
	// smallBytes is an array that costs no more to move than one of its elements.
	smallBytes = 16 << 10
)

// offloader prepares the entry function.
type offloader struct {
	*image
	auto bool

	*ir.Rewriter
	// kernels has the loops that may be launched, and mixed the constructs around them.
	kernels map[*ir.Value]*mapping.Mapped
	mixed   map[*ir.Value]bool
	// flag is a view of copiesExist.
	flag *ir.Value
	acquirer
}

func (o *offloader) offload(c *opt.Context, f *ir.Func) {
	if c.IsCalled(f) {
		for _, loop := range outermostParallel(f.Body) {
			if !f.Shared {
				c.Remark(loop.Site, "not on the GPU: `%s` calls itself, or is too large to inline", f.Name)
			}
		}
		return
	}
	clearWithLoops(f)
	o.hasExits, o.kernels, o.mixed = true, map[*ir.Value]*mapping.Mapped{}, map[*ir.Value]bool{}
	o.findKernels(c, f, opt.NewAliases(f), f.Body)
	o.acquirer = newAcquirer(c.Module, o.kernels)
	old := f.Body
	o.Rewriter, _ = ir.Reopen(f)
	o.Rule = o.rewrite
	o.flag = o.View(o.Param(ir.BufferOf(array.Int32)), o.Int(1))
	if len(o.kernels) == 0 {
		o.acquireFor(old.Values, func(buffer *ir.Value) bool { return slices.Contains(old.Params, buffer) })
		o.Rule = nil
	}
	o.Finish(o.Inline(old)...)
	ir.RemoveDead(f)
}

func outermostParallel(block *ir.Block) (loops []*ir.Value) {
	for _, v := range block.Values {
		if v.IsParallel() {
			loops = append(loops, v)
			continue
		}
		for _, inner := range v.Blocks {
			loops = append(loops, outermostParallel(inner)...)
		}
	}
	return loops
}

func (o *offloader) findKernels(c *opt.Context, f *ir.Func, aliases *opt.Aliases, block *ir.Block) {
	options := mapping.Options{Fuse: c.Enabled("fma"), Interior: c.Enabled(partInterior), Private: c.Enabled(partPrivate)}
	for _, loop := range outermostParallel(block) {
		if o.auto && cpu.MostWork(loop) < leastWork {
			continue
		}
		kernel, err := mapping.Map(f, aliases, loop, options)
		switch {
		case err != nil:
		case len(kernel.Args) > mostCaptured:
			err = errors.New("it uses too many values from outside")
		case c.Module.ExactFailures && len(kernel.Checks) > 0:
			err = errors.New("it may fail inside `try`")
		case mapping.Points(loop) <= fewPoints:
			o.findKernels(c, f, aliases, loop.Body())
			continue
		}
		if err != nil {
			c.Remark(loop.Site, "not on the GPU: %v", err)
			continue
		}
		c.Remark(loop.Site, "on the GPU%s: %s", map[bool]string{true: " when that pays"}[o.auto], kernel.Remark)
		o.kernels[loop] = kernel
		for around := loop.Block; around.Owner != nil; around = around.Parent {
			if o.mixed[around.Owner] = true; around.Owner.Op == ir.OpFor && around.Owner.Schedule() >= ir.Parallel {
				around.Owner.MakeSerial() // only the run's own thread may take an exit
			}
		}
	}
}

// clearWithLoops lets the GPU zero the arrays that it is likely to use first.
func clearWithLoops(f *ir.Func) {
	// forLoops has the zeroed arrays of host code that have been touched, and whether a parallel loop came first.
	var zeroed []*ir.Value
	forLoops := map[*ir.Value]bool{}
	var visit func(block *ir.Block, isParallel bool)
	visit = func(block *ir.Block, isParallel bool) {
		for _, v := range block.Values {
			if v.Op == ir.OpAlloc && v.Int != 0 && !isParallel {
				zeroed = append(zeroed, v)
			}
			if v.IsAccess() && v.Buffer().Op == ir.OpAlloc {
				if _, touched := forLoops[v.Buffer()]; !touched {
					forLoops[v.Buffer()] = isParallel
				}
			}
			for _, inner := range v.Blocks {
				visit(inner, isParallel || v.IsParallel())
			}
		}
	}
	visit(f.Body, false)
	cleared := map[*ir.Value]bool{}
	for _, alloc := range zeroed {
		bytes, bounded := opt.MostBytes(alloc)
		if first, touched := forLoops[alloc]; first || !touched && (!bounded || bytes > smallBytes) {
			cleared[alloc] = true
		}
	}
	if len(cleared) == 0 {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if cleared[v] {
			r.Bind(v, r.Alloc(v.Type.Elem, false, r.MapAll(v.Args)...))
			opt.Clear(r.Builder, ir.Parallel, r.Map(v), r.MapAll(v.Args))
		}
		return cleared[v]
	})
}

// rewrite is the rule for the blocks that hold launches. It also enters branches, which may never need their arrays.
func (o *offloader) rewrite(v *ir.Value) bool {
	if v.Block != o.current {
		o.enter(v.Block)
	}
	switch {
	case o.kernels[v] != nil:
		o.launch(v, o.kernels[v])
		o.enter(v.Block)
	case o.mixed[v], v.Op == ir.OpIf:
		o.enter(nil)
		o.Copy(v)
		o.enter(v.Block)
	default:
		o.copyForHost(v)
	}
	return true
}

// plainly emits code that has no launches in it.
func (o *offloader) plainly(body func()) {
	o.Rule = nil
	body()
	o.Rule = o.rewrite
}

func (o *offloader) hasCopies() *ir.Value {
	return o.Ne(o.Load(o.At(o.flag, ir.Inside, o.Int(0))), o.Int(0))
}

// launch offers a loop to the GPU, and runs it on the CPU if that declines.
func (o *offloader) launch(loop *ir.Value, kernel *mapping.Mapped) {
	work, offered := cpu.EstimateWork(o.Rewriter, loop), o.Bool(true)
	if o.auto {
		offered = o.Or(o.Le(o.Float(ir.F64, leastWork), work), o.hasCopies())
	}
	exit, types := firstLaunch+len(o.launches), append([]ir.Type{ir.Bool}, kernel.Results...)
	o.launches = append(o.launches, launchSite{kernel.Kernel, loop.Site})
	answer := o.If(offered, func() []*ir.Value {
		args := o.MapAll(kernel.Args)
		args = slices.Concat([]*ir.Value{work}, args, kernel.Measure(o.Builder, args))
		if o.isProfiled {
			bytes, flops := cpu.EstimateTraffic(o.Rewriter, loop)
			args = append(args, o.Convert(ir.F64, bytes), o.Convert(ir.F64, flops))
		}
		return cpu.LeaveToGuest(o.Builder, exit, types, args...)
	}, func() (zeros []*ir.Value) {
		for _, t := range types {
			zeros = append(zeros, o.Zero(t))
		}
		return zeros
	})
	o.BindAll(loop.Results, o.If(answer[0], func() (totals []*ir.Value) {
		for k, op := range kernel.Reductions {
			totals = append(totals, o.Binary(op, answer[1+k], o.Map(loop.Initial()[k])))
		}
		return totals
	}, func() []*ir.Value {
		o.plainly(func() { o.Copy(loop) })
		return o.MapAll(loop.Results)
	}))
}
