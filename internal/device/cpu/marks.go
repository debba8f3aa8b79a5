package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/source"
)

// Profiled code stores a mark in its thread's probe as it enters and leaves each loop, call or exit. This comes after
// all optimisation, and nothing is added inside an innermost loop.

const (
	// markedWork is the least that a loop must be able to do for a mark of its own.
	markedWork = 256
	// guessedRepeats is how often a loop is taken to run, where the weights of marks must be guessed.
	guessedRepeats = 16
	gatherCost     = 12
)

// marker marks the entry function or a kernel. The functions that they call count as part of the call.
type marker struct {
	*ir.Rewriter
	layout  *record.Layout
	kernels []*ir.Func
	kernel  int
	// own has the mark of each operation that has one, and around that of the code which follows it.
	own, around map[*ir.Value]int
}

func (o *outliner) mark(c *opt.Context, f *ir.Func) {
	m := marker{layout: o.layout, kernels: o.kernels, kernel: slices.Index(o.kernels, f), own: map[*ir.Value]int{}, around: map[*ir.Value]int{}}
	if o.layout == nil || m.kernel == record.NoKernel && f != c.Module.Funcs[0] {
		return
	}
	old, whole := f.Body, m.newMark(f.Site)
	m.survey(old, whole, 1)
	m.Rewriter, _ = ir.Reopen(f)
	m.Rule = m.visit
	before := m.Emit(ir.OpRead, ir.I64, 0, nil, probe(m.Builder), m.Zero(ir.I64))
	m.set(m.IntOf(ir.I64, int64(whole)))
	results := m.Inline(old)
	m.set(before)
	m.Finish(results...)
	ir.RemoveDead(f)
}

func probe(b *ir.Builder) *ir.Value { return b.Pure(ir.OpProbe, ir.BufferOf(array.Int64), 0, nil) }

func (m *marker) set(mark *ir.Value) {
	m.Emit(ir.OpWrite, ir.Void, 0, nil, probe(m.Builder), m.Zero(ir.I64), mark)
}

func (m *marker) visit(v *ir.Value) bool {
	if m.around[v] == 0 {
		return false
	}
	if m.own[v] != 0 {
		m.set(m.IntOf(ir.I64, int64(m.own[v])))
	}
	m.Copy(v)
	m.set(m.IntOf(ir.I64, int64(m.around[v])))
	return true
}

func (m *marker) newMark(site *source.Site) int {
	m.layout.Marks = append(m.layout.Marks, record.Mark{Kernel: m.kernel, Weight: 1, Shares: []record.Share{{Site: site, Cost: 0.5}}})
	return len(m.layout.Marks)
}

// survey gives a block's operations to a mark, or to new ones, and reports whether it has made any.
func (m *marker) survey(block *ir.Block, mark int, repeats float64) (marks bool) {
	for _, v := range block.Values {
		switch {
		case v.IsLoop() && mostWork(v) >= markedWork:
			m.own[v] = m.newMark(v.Site)
			m.survey(v.Body(), m.own[v], repeats*guessedRepeats)
		case v.Op == ir.OpCall && !slices.Contains(m.kernels, v.Callee()):
			m.own[v] = m.newMark(v.Site)
			m.surveyCallee(v, m.own[v], repeats*guessedRepeats)
		case v.Op == ir.OpExit && block.End.Op != ir.OpUnreachable:
			m.own[v] = m.newMark(v.Site)
			m.layout.Marks[m.own[v]-1].HasVectors = true // what Go does for it is no scalar loop
		default:
			m.charge(mark, v, v.Site, repeats)
			for side, inner := range v.Blocks {
				// A break may leave a marked loop for the end of a scope.
				if isRare := v.Op == ir.OpIf && v.Int != 0 && side == 0; !isRare && m.survey(inner, mark, repeats) {
					if marks = true; v.Op == ir.OpScope {
						m.around[v] = mark
					}
				}
			}
		}
		if m.own[v] != 0 {
			m.around[v], marks = mark, true
		}
	}
	return marks
}

// surveyCallee gives a call's mark the operations of its function, as lines of a call from there.
func (m *marker) surveyCallee(call *ir.Value, mark int, repeats float64) {
	sites := map[source.Span]*source.Site{}
	for v := range call.Callee().Body.All() {
		if v.Site == nil {
			continue
		}
		if sites[v.Site.Span] == nil {
			sites[v.Site.Span] = &source.Site{Span: v.Site.Span, Function: v.Site.Function, Caller: call.Site}
		}
		m.charge(mark, v, sites[v.Site.Span], repeats)
	}
}

func (m *marker) charge(number int, v *ir.Value, site *source.Site, repeats float64) {
	if v.IsConst() || v.Op == ir.OpPoll || v.Op == ir.OpYield {
		return
	}
	mark, share := &m.layout.Marks[number-1], record.Share{Site: site, Cost: 1}
	mark.HasVectors = mark.HasVectors || v.Type.IsVector()
	switch {
	case v.Op == ir.OpDiv, v.Op == ir.OpSqrt:
		share.Cost = divisionWork
	case v.Op == ir.OpGather:
		share.Cost, share.Scattered = gatherCost, gatherCost
	case v.Op == ir.OpWrite && mark.HasVectors && v.Block.Owner != nil && v.Block.Owner.IsLoop() && !v.Args[2].Type.IsVector():
		share.Cost, share.Scattered = 2, 2 // one lane of a scatter
	}
	mark.Weight += repeats * share.Cost
	if last := &mark.Shares[len(mark.Shares)-1]; last.Site == site {
		last.Cost, last.Scattered = last.Cost+share.Cost, last.Scattered+share.Scattered
	} else {
		mark.Shares = append(mark.Shares, share)
	}
}

// tally emits, in front of a loop, what adds one launch of its kernel to the thread's probe.
func tally(r *ir.Rewriter, loop *ir.Value, kernel int) {
	bytes, flops := EstimateTraffic(r, loop)
	for word, amount := range [...]*ir.Value{
		record.TallyCalls: r.IntOf(ir.I64, 1), record.TallyBytes: r.Convert(ir.I64, bytes), record.TallyFlops: r.Convert(ir.I64, flops),
	} {
		at := int64(record.TallyOf(kernel) + word)
		total := r.Emit(ir.OpRead, ir.I64, at, nil, probe(r.Builder), r.Zero(ir.I64))
		r.Emit(ir.OpWrite, ir.Void, at, nil, probe(r.Builder), r.Zero(ir.I64), r.Add(total, amount))
	}
}
