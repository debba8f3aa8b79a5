package opt

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Parallelize marks the loops whose iterations are provably independent, apart from reductions.
func Parallelize(c *Context, f *ir.Func) {
	d := NewDependences(f)
	for loop := range f.Body.All() {
		if loop.Op == ir.OpFor && loop.Schedule() != ir.Serial && !loop.IsParallel() && obstacle(c, loop, d, nil) == "" {
			markParallel(loop)
		}
	}
}

func markParallel(loop *ir.Value) {
	loop.Int = int64(ir.Parallel)
	for k, carried := range loop.Carried() {
		carried.Int = int64(reductionOf(loop, k))
	}
}

// ExplainLoops remarks on each loop whether it is parallel, or why not. Only whoever made a loop serial knows the reason.
func ExplainLoops(c *Context, f *ir.Func) {
	d := NewDependences(f)
	for loop := range f.Body.All() {
		switch {
		case loop.IsParallel():
			c.Remark(loop.Site, "parallel")
		case loop.Op == ir.OpLoop && !wrapsItsFor(loop):
			c.Remark(loop.Site, "serial: the number of iterations is not known in advance")
		case loop.Op == ir.OpFor && loop.Schedule() != ir.Serial:
			if reason := obstacle(c, loop, d, nil); reason != "" {
				c.Remark(loop.Site, "serial: %s", reason)
			}
		}
	}
}

// obstacle says what keeps the iterations of a loop in order, or "" if nothing does. It disregards the
// writes to the excused buffers.
func obstacle(c *Context, loop *ir.Value, d Dependences, excused []*ir.Value) string {
	if loop.Schedule() == ir.Auto {
		if reason := orderedEffect(c, loop, d, excused); reason != "" {
			return reason
		}
	}
	for k, carried := range loop.Carried() {
		if reductionOf(loop, k) != ir.OpInvalid {
			continue
		}
		if next := loop.Arriving(k); len(next) > 0 && next[0].Op != ir.OpResult && loop.Body().Defines(next[0]) {
			return fmt.Sprintf("the next iteration, or the code after the loop, needs the value of %s", Quote(next[0]))
		}
		if carried.IsBuffer() {
			return "each iteration hands an array to the next"
		}
		return "each iteration hands a variable to the next, and it is not just a sum, product, minimum or maximum"
	}
	return ""
}

func orderedEffect(c *Context, loop *ir.Value, d Dependences, excused []*ir.Value) string {
	body := loop.Body()
	if exit := body.Escape(); exit != nil {
		return fmt.Sprintf("%s leaves the loop early", Quote(exit))
	}
	effects := EffectsOf(body)
	if ordered := body.Find(func(v *ir.Value) bool { return v.Op == ir.OpService || isOpaque(v) && !isConfined(v, body) }); ordered != nil {
		return fmt.Sprintf("%s has effects that must happen in order", Quote(ordered))
	}
	if effects.isVast() {
		return "it has too many accesses to compare"
	}
	if body.Find(func(v *ir.Value) bool { return v.Op == ir.OpHandle }) != nil {
		return "it makes arrays that outlive it"
	}
	if c.Module.ExactFailures && len(effects.Written) > 0 && mayFail(body) {
		return "it may fail inside `try`"
	}
	for _, write := range effects.Accesses {
		if write.Op == ir.OpLoad || slices.Contains(excused, write.Buffer()) {
			continue
		}
		switch other := d.conflict(loop, write, effects.Accesses); {
		case other == nil:
		case other.Op == ir.OpLoad && other.Site != write.Site:
			return fmt.Sprintf("%s may read what another iteration writes at %s", Quote(other), Quote(write))
		default:
			return fmt.Sprintf("several iterations may write the same element at %s", Quote(write))
		}
	}
	return ""
}

// isConfined reports whether v is a call that can change only arrays which a block makes.
func isConfined(v *ir.Value, block *ir.Block) bool {
	return v.Op == ir.OpCall && !ReachesOut(v.Callee()) && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool {
		return arg.IsBuffer() && !isTable(arg) && (arg.Op != ir.OpAlloc || !block.Defines(arg))
	})
}

func mayFail(block *ir.Block) bool { return block.Find(canFail) != nil }

func canFail(v *ir.Value) bool {
	return v.Op == ir.OpCheck || v.Op == ir.OpAlloc || v.Op == ir.OpCall || v.Op == ir.OpService
}

// Quote names an operation in a remark by its source text and line.
func Quote(v *ir.Value) string {
	const longest = 40
	site := v.Site
	for site != nil && site.Caller != nil && (site.Span.File == nil || site.Span.File.Library) {
		site = site.Caller
	}
	if site == nil || site.Span.File == nil {
		return "`" + v.Op.String() + "`"
	}
	line, _ := site.Span.Position()
	text := []rune(site.Span.Text())
	for i, r := range text {
		if r == '\n' || r == '\r' || i == longest {
			text = append(text[:i], '…')
			break
		}
	}
	return fmt.Sprintf("`%s` (line %d)", string(text), line)
}
