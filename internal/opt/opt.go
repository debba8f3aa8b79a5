// Package opt holds the target-neutral passes, one in a file, and the driver that runs a list of them.
//
// Most passes are a rule for an ir.Rewriter, so each also folds constants, shares and hoists pure
// values, and drops dead code. No pass knows a particular program or processor.
package opt

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
	"github.com/blazar-lang/blazar/internal/stage"
)

// Pass transforms one function.
type Pass struct {
	Name string
	Run  func(c *Context, f *ir.Func)
	// Required passes establish a form that later ones rely on.
	Required bool
	// Parts name things that the pass does only if Context.Enabled says so.
	Parts []string
}

// Neutral is the pipeline that runs before any device sees a module.
var Neutral = []Pass{
	{Name: "promote", Run: Promote, Required: true},
	{Name: "inline", Run: Inline, Required: true}, // a barrier must stand in the loop that it belongs to
	{Name: "while", Run: CountWhileLoops},
	{Name: "structure", Run: Structure},
	{Name: "unclip", Run: UnclipWindows},
	{Name: "counters", Run: Counters},
	{Name: "hoist", Run: HoistLookups},
	{Name: "champion", Run: CarryChampions},
	{Name: "accumulate", Run: Accumulate},
	{Name: "counters", Run: Counters}, // again: a count in memory, such as that of rand, is a value now
	{Name: "parallelize", Run: Parallelize},
	{Name: PassSeparate, Run: SeparateWindows},
	{Name: "unroll", Run: Unroll}, // spares what parallelize has marked
	{Name: "atomics", Run: DropAtomics},
	{Name: "accumulate", Run: Accumulate}, // again: unrolled channels and former atomics are plain elements now
	{Name: "parallelize", Run: Parallelize},
	{Name: "scatter", Run: ParallelizeScatters},
	{Name: "pivot", Run: SplitAtPivots},
	{Name: "channels", Run: SelectChannels},
	{Name: "interchange", Run: Interchange},
	{Name: "adopt", Run: AdoptCopies},
	{Name: "fuse", Run: Fuse},
	{Name: "prefill", Run: FoldPrefills},
	{Name: "forward", Run: Forward},
	{Name: "parallelize", Run: Parallelize},     // again: `if x[i] > m; m = x[i]` is a maximum once it has one load
	{Name: "scatter", Run: ParallelizeScatters}, // and so is `if x[i] > peak[k]; peak[k] = x[i]`
	{Name: "tally", Run: CountInInts},
	{Name: "unread", Run: DropUnreadArrays},
	{Name: "zerofill", Run: DropZeroFills}, // once forward has removed the loads of zeros
	{Name: "reuse", Run: ReuseBuffers},
	{Name: "hoist", Run: Hoist},
	{Name: "explain", Run: ExplainLoops},
	{Name: "recurrence", Run: CarryRecurrences}, // after explain, which names the element rather than a carried value
}

// Options select and check the passes.
type Options struct {
	Disabled []string
	Verify   bool
	Profile  bool // for a device to heed
	Clock    *stage.Clock
}

// Switches returns, in order, the names that Options.Disabled may hold for a pipeline.
func Switches(passes []Pass) []string {
	var names []string
	for _, pass := range passes {
		if !pass.Required {
			names = append(names, pass.Name)
		}
		names = append(names, pass.Parts...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Context is what a pass sees beyond its function.
type Context struct {
	Module *ir.Module

	disabled []string
	remarks  []ir.Remark
}

// Enabled reports whether an optional pass, or a part of one, is to run.
func (c *Context) Enabled(name string) bool { return !slices.Contains(c.disabled, name) }

// Remark records a decision for `blazar explain`.
func (c *Context) Remark(site *source.Site, format string, args ...any) {
	c.remarks = append(c.remarks, ir.Remark{Site: site, Text: fmt.Sprintf(format, args...)})
}

// IsCalled reports whether f may have several activations, and so may be running on several threads.
func (c *Context) IsCalled(f *ir.Func) bool {
	return f != c.Module.Funcs[0] || IsRecursive(f)
}

// Run applies each pass to every function, including those that the pass adds, checks the result and returns
// the remarks. A pass that panics gives an error.
func Run(m *ir.Module, passes []Pass, options Options) ([]ir.Remark, error) {
	defer options.Clock.Enter(options.Clock.Enter(stage.Optimise))
	c := &Context{Module: m, disabled: options.Disabled}
	if err := options.verify(m); err != nil {
		return nil, fmt.Errorf("before the passes: %w", err)
	}
	for _, pass := range passes {
		if !pass.Required && !c.Enabled(pass.Name) {
			continue
		}
		for i := 0; i < len(m.Funcs); i++ {
			f := m.Funcs[i]
			if err := stage.Protect(func() error { pass.Run(c, f); return nil }); err != nil {
				return nil, fmt.Errorf("in the pass %s, function %s: %w", pass.Name, f.Name, err)
			}
		}
		if err := options.verify(m); err != nil {
			return nil, fmt.Errorf("after the pass %s: %w", pass.Name, err)
		}
	}
	if err := options.check(m); err != nil {
		return nil, fmt.Errorf("after the passes: %w", err)
	}
	return c.remarks, nil
}

func (o Options) verify(m *ir.Module) error {
	if !o.Verify {
		return nil
	}
	return o.check(m)
}

func (o Options) check(m *ir.Module) error {
	defer o.Clock.Enter(o.Clock.Enter(stage.Check))
	return stage.Protect(func() error { return ir.Check(m) })
}
