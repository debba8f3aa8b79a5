package mln

import (
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/mln/factor"
	"github.com/blazar-lang/blazar/internal/mln/ground"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/source"
)

// profiler shows a query as the functions ground and infer, whose lines are the model's formulas.
//
// Grounding is timed. Inference works on sums of many formulas, so its time is shared out: among the variables by the
// plan's estimate of their work, and from each variable among the groundings that mention it. A nil profiler does nothing.
type profiler struct {
	cursor *record.Cursor
	// caller is the line that has asked, or nil, and from the one that the stages hang from.
	caller, from *record.Line
	stages       map[stage]*record.Line

	formulas []formulaUse
	// mentions counts, for each variable, the atoms of groundings that are about it.
	mentions map[int32]float64
}

type stage struct {
	name string
	file *source.File
}

type formulaUse struct {
	span     source.Span
	mentions []int32
}

func newProfiler(cursor *record.Cursor) *profiler {
	if cursor == nil {
		return nil
	}
	p := &profiler{cursor: cursor, caller: cursor.At(), from: cursor.At(), stages: map[stage]*record.Line{}, mentions: map[int32]float64{}}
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
func (p *profiler) Enter(formula source.Span) {
	if formula.File == nil {
		p.cursor.Move(p.line("<queries>", formula))
		return
	}
	p.formulas = append(p.formulas, formulaUse{span: formula})
	p.cursor.Move(p.line("ground", formula))
}

// Added implements ground.Observer.
func (p *profiler) Added(e factor.Expression) {
	use := &p.formulas[len(p.formulas)-1]
	for _, n := range e {
		if n.Op == factor.Is {
			use.mentions = append(use.mentions, n.Variable)
			p.mentions[n.Variable]++
		}
	}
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
		lines, shares := make([]*record.Line, len(p.formulas)), make([]float64, len(p.formulas))
		for i, use := range p.formulas {
			if lines[i] = p.line("infer", use.span); work == nil {
				shares[i] = float64(len(use.mentions))
				continue
			}
			for _, v := range use.mentions {
				shares[i] += work[v] / p.mentions[v]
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
