package mln

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/mln/ground"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/source"
)

// profiler shows a query as the functions ground and infer, whose lines are the model's formulas.
//
// Grounding is timed, and formulas that are ground together share equally. Inference works on sums of many formulas, so
// its time is shared out: among the variables by the plan's estimate of their work, and from each variable among the
// groundings that mention it. A nil profiler does nothing.
type profiler struct {
	cursor *record.Cursor
	// caller is the line that has asked, or nil, and from the one that the stages hang from.
	caller, from *record.Line
	// together is where formulas that are ground together collect their time, once there are any.
	together *record.Line
	stages   map[stage]*record.Line

	uses []use
	// mentions counts, for each variable, the atoms of groundings that are about it.
	mentions []float64
}

type stage struct {
	name string
	file *source.File
}

// use is the variables that some formulas mention, with repeats.
type use struct {
	formulas []source.Span
	mentions []int32
}

func newProfiler(cursor *record.Cursor) *profiler {
	if cursor == nil {
		return nil
	}
	p := &profiler{cursor: cursor, caller: cursor.At(), from: cursor.At(), stages: map[stage]*record.Line{}}
	if p.from == nil {
		p.from = cursor.Root()
	}
	cursor.Move(p.line("<reading>", source.Span{}))
	return p
}

// line returns that of a formula in a stage, or with no place that of the stage itself.
func (p *profiler) line(name string, formula source.Span) *record.Line {
	key := stage{name, formula.File}
	if p.stages[key] == nil {
		p.stages[key] = p.from.Call(p.cursor.Function(key, name, source.Span{File: formula.File}))
	}
	if formula.File == nil {
		return p.stages[key]
	}
	number, _ := formula.Position()
	return p.stages[key].Sibling(number)
}

func (p *profiler) close() {
	if p != nil {
		p.leaveFormulas()
		p.cursor.Move(p.caller)
	}
}

func (p *profiler) observer() ground.Observer {
	if p == nil {
		return nil
	}
	return p
}

// Enter implements ground.Observer.
func (p *profiler) Enter(formulas []source.Span) {
	p.leaveFormulas()
	switch len(formulas) {
	case 0:
		p.cursor.Move(p.line("<queries>", source.Span{}))
		return
	case 1:
		p.cursor.Move(p.line("ground", formulas[0]))
	default:
		p.together = p.line("<grounding>", source.Span{})
		p.cursor.Move(p.together)
	}
	p.uses = append(p.uses, use{formulas: formulas})
}

func (p *profiler) leaveFormulas() {
	if p.cursor.At() != p.together {
		return
	}
	var lines []*record.Line
	for _, formula := range p.uses[len(p.uses)-1].formulas {
		lines = append(lines, p.line("ground", formula))
	}
	p.cursor.Move(p.from)
	p.together.ShareOut(lines, slices.Repeat([]float64{1}, len(lines)))
}

// Mention implements ground.Observer.
func (p *profiler) Mention(variable int32) {
	latest := &p.uses[len(p.uses)-1]
	latest.mentions = append(latest.mentions, variable)
	for len(p.mentions) <= int(variable) {
		p.mentions = append(p.mentions, 0)
	}
	p.mentions[variable]++
}

// infer starts to time inference, and returns what ends that. By then work has that of each variable; if it is nil, all
// atoms of all groundings cost the same.
func (p *profiler) infer(work []float64) (end func()) {
	if p == nil {
		return func() {}
	}
	whole := p.line("<inference>", source.Span{})
	p.cursor.Move(whole)
	return func() {
		p.cursor.Move(p.from)
		var lines []*record.Line
		var shares []float64
		for _, u := range p.uses {
			share := float64(len(u.mentions))
			if work != nil {
				share = 0
				for _, v := range u.mentions {
					share += work[v] / p.mentions[v]
				}
			}
			for _, formula := range u.formulas {
				lines, shares = append(lines, p.line("infer", formula)), append(shares, share/float64(len(u.formulas)))
			}
		}
		whole.ShareOut(lines, shares)
	}
}

// compile returns a compiler's Compile, with its time charged to the compiler.
func (p *profiler) compile(c *compiler.Compiler) func(compiler.Request) (*compiler.Computation, error) {
	if p == nil {
		return c.Compile
	}
	return func(request compiler.Request) (computation *compiler.Computation, err error) {
		p.cursor.Compile(nil, func() bool {
			misses := c.Timings().Misses
			computation, err = c.Compile(request)
			return c.Timings().Misses > misses
		})
		return computation, err
	}
}
