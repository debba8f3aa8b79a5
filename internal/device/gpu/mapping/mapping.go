// Package mapping turns a parallel loop into what one GPU thread does, in IR that package emit translates.
//
// The perfectly nested parallel loops at the top are the points of a launch. Sizes are run-time values, so a kernel has
// several variants, of which each launch takes the first that suits it:
//
//   - Team: a block for each point, whose threads are those of a threads loop and meet at its barriers.
//   - Group: a block for each point. All its threads run the point's code in step, and share its inner parallel loops.
//     A threads loop that cannot be a team, since its threads part ways or may fail, is split at its barriers first.
//   - Flat: a thread for each point, with neighbours in memory side by side. A thread takes a few points at once and
//     drops their boundary tests if they lie in the interior. One variant sums into copies in shared memory.
//
// A reduction goes through the warps to one partial result for each block. A failure is recorded in the same
// buffer, the report, where that of the lowest point prevails.
package mapping

import (
	"fmt"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// Options select optional work.
type Options struct {
	// Fuse rounds a multiplication and an addition once.
	Fuse bool
	// Interior lets a thread take several points at once, without their boundary tests.
	Interior bool
	// Private gives each block its own copy of a small array that is only summed into.
	Private bool
}

// Kernel is a loop that is ready for a GPU. It is plain data.
type Kernel struct {
	Params     []Param
	Results    []ir.Type
	Reductions []ir.Op
	Variants   []Variant
	// Checks has, by the number in a report, what may fail.
	Checks []device.Check
	// Endless says that it has a loop without a count.
	Endless bool
	// Meets says that its threads meet at barriers, which a processor is slow at.
	Meets bool
}

// Param is a value that a kernel takes from the host code.
type Param struct {
	Type    ir.Type
	Written bool
}

// Mapped is a kernel with what its host code needs.
type Mapped struct {
	*Kernel
	// Args are the values of the host code that stand for Params.
	Args []*ir.Value
	// Remark says how it runs.
	Remark string

	measures []*ir.Func // by variant
}

// Measure emits the sizes that Kernel.Plan needs, given the copies of Args.
func (m *Mapped) Measure(b *ir.Builder, args []*ir.Value) (sizes []*ir.Value) {
	for _, f := range m.measures {
		sizes = append(sizes, ir.NewRewriter(b, f).Inline(f.Body, args...)...)
	}
	return sizes
}

// Map makes a kernel of a parallel loop, or says why a GPU cannot run it.
func Map(host *ir.Func, aliases *opt.Aliases, loop *ir.Value, options Options) (*Mapped, error) {
	o, err := outline(host, aliases, loop)
	if err != nil {
		return nil, err
	}
	if options.Fuse {
		opt.FuseMultiplyAdd(nil, o.Func)
	}
	m := &Mapped{Args: o.args, Kernel: &Kernel{
		Results: o.Results, Endless: opt.Contains(o.Func, ir.OpLoop), Meets: opt.Contains(o.Func, ir.OpBarrier),
	}}
	for k, arg := range o.args {
		m.Params = append(m.Params, Param{arg.Type, o.written[k]})
	}
	for _, carried := range loop.Carried() {
		m.Reductions = append(m.Reductions, carried.Reduction())
	}
	if len(m.Results) > mostReductions {
		return nil, fmt.Errorf("it has more than %d reductions", mostReductions)
	}
	build := func(v Variant, emit func(t *thread) bool) {
		t := newThread(o, m.Kernel, v, options)
		if emit(t) && t.problem == nil {
			m.add(t)
		}
		err = t.problem
	}
	if m.Meets {
		build(Variant{Form: Team}, (*thread).group)
		opt.SplitBarriers(&opt.Context{}, o.Func)
	}
	before := len(m.Variants)
	build(Variant{Form: Group}, (*thread).group)
	if len(m.Variants) > before && !m.Variants[before].FitsShared {
		build(Variant{Form: Group, Far: true}, (*thread).group)
	}
	if options.Private {
		build(Variant{Form: Flat, Private: true}, (*thread).flat)
	}
	if build(Variant{Form: Flat}, (*thread).flat); err != nil {
		return nil, err
	}
	m.Remark = m.Variants[0].describe()
	if len(m.Results) > 0 {
		m.Remark += "; reduced within warps"
	}
	return m, nil
}

func (m *Mapped) add(t *thread) {
	m.measures = append(m.measures, t.measure())
	t.variant.Text = t.finish()
	m.Variants = append(m.Variants, t.variant)
}

func identities(b *ir.Builder, loop *ir.Value) []*ir.Value {
	var values []*ir.Value
	for _, carried := range loop.Carried() {
		values = append(values, b.Const(carried.Type, ir.Identity(carried.Reduction(), carried.Type)))
	}
	return values
}

// holds reports whether an operation, or one inside it, matches.
func holds(v *ir.Value, matches func(*ir.Value) bool) bool {
	return matches(v) || slices.ContainsFunc(v.Blocks, func(b *ir.Block) bool { return b.Find(matches) != nil })
}

func holdsOp(v *ir.Value, ops ...ir.Op) bool {
	return holds(v, func(x *ir.Value) bool { return slices.Contains(ops, x.Op) })
}

func hasBarrier(v *ir.Value) bool { return holdsOp(v, ir.OpBarrier) }

func isTeam(v *ir.Value) bool { return v.IsThreads() && hasBarrier(v) }

// Points bounds the points of the launch that a loop would be, if there is more parallel work inside each. It is
// otherwise the largest int64.
func Points(loop *ir.Value) int64 {
	n := nestOf(loop, rectangularIn(loop), never)
	if hasBarrier(loop) || n.body().Find(isWorthSharing) == nil {
		return math.MaxInt64
	}
	return n.mostPoints()
}
