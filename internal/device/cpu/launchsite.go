package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// hostFunc is a function as it was before its loops were outlined.
type hostFunc struct {
	ir.Func
	aliases     *opt.Aliases
	dependences opt.Dependences
	uses        []int32
	// contents is nil unless launches wait, and temporaries may be kept in windows.
	contents *opt.Contents
	// isCalled says that other threads may be running the function too.
	isCalled bool
}

// launchSite is one outlined loop.
type launchSite struct {
	loop     *ir.Value
	contents *opt.Contents
	effects  opt.Effects
	// Captured values are passed, except those that say how indices relate to extents: the kernel computes
	// them again, so that later passes can see through them.
	passed, recomputed []*ir.Value
	// summed are the buffers that each chunk may have its own copy of.
	summed []*ir.Value
	pairs  *opt.RowPairs // or nil
	kernel *ir.Func
	exit   *launchExit
	// next is the launch that follows at once, if this one gives it no value.
	next *launchSite
	// work is the estimate, and stake the largest among this launch and those that follow at once.
	work, stake *ir.Value
	code        int64
}

func (h *hostFunc) newLaunchSite(loop *ir.Value, queued bool) *launchSite {
	s := &launchSite{loop: loop, contents: h.contents, effects: opt.EffectsOf(loop.Body())}
	s.capture()
	s.exit = &launchExit{site: loop.Site, params: fixedParams + len(s.passed), types: ir.TypesOf(loop.Results), together: 1}
	for _, carried := range loop.Carried() {
		s.exit.reductions = append(s.exit.reductions, carried.Reduction())
	}
	s.exit.waits = queued && s.effects.Opaque == nil && loop.Body().Find(func(v *ir.Value) bool {
		// An endless iteration must not hide the failure of an earlier one, and footprints must be known.
		return v.Op == ir.OpLoop || v.Op == ir.OpCall || v.Op == ir.OpHandle ||
			v.IsAccess() && loop.Body().Defines(v.Buffer()) && v.Buffer().Op != ir.OpAlloc
	}) == nil
	s.exit.foreseeable = isForeseeable(loop)
	for i, buffer := range s.passed {
		if !buffer.IsBuffer() {
			continue
		}
		use := bufferUse{param: fixedParams + i, elem: buffer.Type.Elem, written: slices.Contains(s.effects.Written, buffer)}
		use.overwritten = h.contents != nil && h.contents.Overwrites(loop, buffer)
		if use.written && !h.isCalled {
			use.merges = h.mergesOf(s, buffer)
		}
		if use.isSummed() {
			s.summed = append(s.summed, buffer)
			s.exit.repeatable = s.exit.repeatable || slices.ContainsFunc(s.accessesOf(buffer), func(v *ir.Value) bool { return v.Sharing() == ir.Repeatable })
		}
		s.exit.buffers = append(s.exit.buffers, use)
	}
	return s
}

func (s *launchSite) accessesOf(buffer *ir.Value) []*ir.Value {
	return slices.DeleteFunc(slices.Clone(s.effects.Accesses), func(v *ir.Value) bool { return v.Buffer() != buffer })
}

// mergesOf returns how copies of a buffer merge, if the iterations meet in it and only update it. Otherwise it returns nil.
func (h *hostFunc) mergesOf(s *launchSite, buffer *ir.Value) []ir.Op {
	own := slices.DeleteFunc(slices.Clone(s.effects.Accesses), func(v *ir.Value) bool { return !h.aliases.May(v.Buffer(), buffer) })
	isShared := func(v *ir.Value) bool { return !h.dependences.IsPrivateIn(s.loop, v) }
	merges := opt.MergesByColumn(own, func(v *ir.Value) ir.Op { return opt.MergeOf(v, h.uses) })
	if merges == nil || s.effects.Opaque != nil || s.loop.Body().Defines(own[0].View()) || !slices.ContainsFunc(own, isShared) {
		return nil
	}
	return merges
}

func (s *launchSite) capture() {
	seen := map[*ir.Value]bool{}
	var capture func(v *ir.Value)
	capture = func(v *ir.Value) {
		if seen[v] || s.loop.Body().Defines(v) {
			return
		}
		seen[v] = true
		isIndexing := v.Type == ir.I32 || v.Type == ir.Bool
		if v.IsConst() || v.Op == ir.OpView || v.Op.IsPure() && isIndexing && !v.Args[0].Type.IsFloat() {
			for _, arg := range v.Args {
				capture(arg)
			}
			s.recomputed = append(s.recomputed, v)
		} else {
			s.passed = append(s.passed, v)
		}
	}
	capture(s.loop.Args[0])
	capture(s.loop.Args[1])
	for v := range s.loop.Body().All() {
		for _, arg := range v.Args {
			capture(arg)
		}
	}
}

func (s *launchSite) passesDisjoint(aliases *opt.Aliases) bool {
	for i, x := range s.passed {
		if x.IsBuffer() && s.effects.MayWrite(x, aliases) &&
			slices.ContainsFunc(slices.Concat(s.passed[:i], s.passed[i+1:]), func(y *ir.Value) bool { return y.IsBuffer() && aliases.May(x, y) }) {
			return false
		}
	}
	return true
}

func (s *launchSite) buildKernel(host *hostFunc, mayCount bool) *ir.Func {
	loop := s.loop
	kernel := &ir.Func{Site: loop.Site, Results: s.exit.types, DisjointParams: s.passesDisjoint(host.aliases)}
	r := ir.NewRewriter(ir.NewBuilder(kernel), &host.Func)
	fixed := [fixedParams]*ir.Value{r.Param(ir.I32), r.Param(ir.I32), r.Param(ir.Bool), r.Param(ir.Bool), r.Param(ir.Bool)}
	for _, v := range s.passed {
		r.Bind(v, r.BoundedParam(v.Type, v.Range))
	}
	for _, v := range s.recomputed {
		r.Visit(v)
	}
	update := func(like *ir.Value, place ir.Place, update func(old *ir.Value) *ir.Value) []*ir.Value {
		exclusive := r.Bool(!host.isCalled && host.dependences.IsPrivateIn(loop, like))
		if slices.Contains(s.summed, like.Buffer()) {
			exclusive = r.Or(r.Bool(s.exit.repeatable), fixed[paramExclusive])
		}
		as := func(sharing ir.Sharing) ir.Body {
			return func() []*ir.Value { return []*ir.Value{r.AtomicAs(sharing, place, update)} }
		}
		return r.If(exclusive, as(ir.Exclusive), as(ir.Shared))
	}
	r.Site = loop.Site
	var counted []counts
	if mayCount {
		counted = s.openCounts(r)
	}
	r.Rule = func(v *ir.Value) bool {
		if v.Op != ir.OpAtomic {
			return false
		}
		if k := slices.IndexFunc(counted, func(c counts) bool { return c.sum.Buffer() == v.Buffer() }); k >= 0 {
			counted[k].increase(r, v)
		} else {
			r.BindAll(v.Results, update(v, r.MapPlace(v), func(old *ir.Value) *ir.Value { return r.Inline(v.Body(), old)[0] }))
		}
		return true
	}
	identities := make([]*ir.Value, len(loop.Results))
	for k, carried := range loop.Carried() {
		identities[k] = r.Const(carried.Type, ir.Identity(carried.Reduction(), carried.Type))
	}
	// The range lies within the loop's own bounds; saying so keeps what is known about the counter.
	counter := ir.CounterOf(loop, r.Max(fixed[paramLo], r.Map(loop.Args[0])), r.Min(fixed[paramHi], r.Map(loop.Args[1])))
	var results []*ir.Value
	if s.pairs != nil {
		s.pairs.Emit(r, counter)
	} else {
		results = r.CopyFor(loop, counter, identities)
	}
	for _, each := range counted {
		each.close(r, update)
	}
	r.Finish(results...)
	ir.RemoveDead(kernel)
	return kernel
}

// estimate emits the work of this launch and of the next ones.
func (s *launchSite) estimate(r *ir.Rewriter) {
	if s.work != nil {
		return
	}
	s.work = estimateWork(r, s.loop)
	if s.stake = s.work; s.next != nil {
		values := s.loop.Block.Values
		for _, v := range values[slices.Index(values, s.loop)+1 : slices.Index(values, s.next.loop)] {
			r.Copy(v)
		}
		s.next.estimate(r)
		s.stake = r.Greater(s.work, s.next.stake)
	}
}

// emit calls the kernel if the work is too little for threads, and otherwise leaves to launch it. A little
// work before a large launch, such as setting a border, goes along with it to the cores that have the rows.
func (s *launchSite) emit(r *ir.Rewriter, queue *queuePlan, launchWork float64) {
	loop := s.loop
	args := slices.Concat(r.MapAll(loop.Args[:2]), []*ir.Value{r.Bool(false), r.Bool(false), r.Bool(true)}, r.MapAll(s.passed))
	s.estimate(r)
	isSingle := r.Eq(r.Sub(args[paramHi], args[paramLo]), r.Int(1))
	direct := r.And(r.Or(r.Lt(s.stake, r.Float(ir.F64, launchWork)), isSingle), r.Not(queue.isWaiting(r)))
	partial := r.If(direct, func() []*ir.Value { return r.Call(s.kernel, args...) }, func() []*ir.Value {
		results := r.EmitCall(ir.OpExit, append(slices.Clone(s.exit.types), ir.Bool), s.code, nil, slices.Concat(args, []*ir.Value{s.work, s.stake}, s.footprints(r))...)
		queue.setWaiting(r, results[len(s.exit.types)])
		return results[:len(s.exit.types)]
	})
	for k, result := range loop.Results {
		r.Bind(result, r.Binary(s.exit.reductions[k], partial[k], r.Map(loop.Initial()[k])))
	}
}

// footprints emits, for each buffer, the fields of its footprint.
func (s *launchSite) footprints(r *ir.Rewriter) []*ir.Value {
	const widestBand = 1 << 24 // rows; keeps the products below from overflowing
	context := opt.NewContextAnalysis(r, s.loop)
	var fields []*ir.Value
	for _, use := range s.exit.buffers {
		buffer := s.passed[use.param-fixedParams]
		accesses, dies := s.accessesOf(buffer), r.Bool(false)
		if s.contents != nil {
			dies = s.contents.DeadAfter(r, s.loop, buffer)
		}
		size, stride, lo, hi := r.Zero(ir.I64), r.Zero(ir.I64), r.Zero(ir.I64), r.Zero(ir.I64)
		if len(accesses) > 0 && !s.loop.Body().Defines(accesses[0].View()) {
			size = r.Convert(ir.I64, r.Product(r.MapAll(accesses[0].View().Extents())))
		}
		if rows, ok := s.rowsOf(r, context, accesses); ok && !use.isSummed() {
			row := r.Convert(ir.I64, r.Product(r.MapAll(accesses[0].View().Extents()[1:])))
			near := r.And(r.Lt(r.IntOf(ir.I64, -widestBand), rows.Lo), r.Lt(rows.Hi, r.IntOf(ir.I64, widestBand)))
			stride = r.Select(r.And(context.Holds, near), r.MulInt(row, int(rows.Stride)), stride)
			lo, hi = r.Mul(row, rows.Lo), r.Mul(row, r.AddInt(rows.Hi, 1))
		}
		for _, count := range []*ir.Value{size, stride, lo, hi} {
			fields = append(fields, r.MulInt(count, use.elem.Size()))
		}
		fields = append(fields, dies)
	}
	return fields
}

// rowsOf returns the band of rows that holds all the accesses to one buffer, if they advance together.
func (s *launchSite) rowsOf(r *ir.Rewriter, context *opt.ContextAnalysis, accesses []*ir.Value) (rows opt.Band, ok bool) {
	for i, access := range accesses {
		if !opt.SameRows(access.View(), accesses[0].View()) || s.loop.Body().Defines(access.View()) || len(access.Indices()) == 0 {
			return rows, false
		}
		band := context.Of(access.Indices()[0])
		if i == 0 {
			rows = band
		}
		if band.Stride == 0 || band.Stride != rows.Stride {
			return rows, false
		}
		rows.Lo, rows.Hi = r.Min(rows.Lo, band.Lo), r.Max(rows.Hi, band.Hi)
	}
	return rows, len(accesses) > 0
}
