package lower

import (
	"fmt"
	"slices"
	"strings"
)

// Describe returns a plan as text: its request, and a line for each step.
func (p *Plan) Describe() string {
	text := fmt.Sprintf("Computation request is input on t=%d:%d", p.First, p.Last)
	if p.HasIVector {
		text += ", ivector on t=0"
	}
	step := p.program.subsampling
	text += fmt.Sprintf(", %s on t=0:%d:%d\nOptimized computation is:\n", p.program.name, step, (p.Rows-1)*step)
	for _, s := range p.program.steps {
		t := p.tables[s.number]
		text += fmt.Sprintf("m%d = %s  # %s: %d x %d", s.number, s.stage, s.node.Name, t.rows(), s.width)
		if s.isRecurrent {
			text += fmt.Sprintf(", in %d waves", len(slices.Compact(append([]int{0}, t.waves...)))-1)
		}
		text += "\n"
	}
	return text
}

func (m move) String() string {
	switch m.kind {
	case shift:
		return strings.TrimSuffix(fmt.Sprintf("t%+d x%+d", m.a, m.b), " x+0")
	case phaseT:
		return fmt.Sprintf("if t%%%d=%d", m.a, m.b)
	case phaseX:
		return fmt.Sprintf("if x%%%d=%d", m.a, m.b)
	case when:
		return "if defined"
	case unless:
		return "otherwise"
	}
	return fmt.Sprint([...]string{roundT: "round t ", setT: "t=", setX: "x=", divideX: "x/"}[m.kind], m.a)
}

func (a *access) String() string {
	if len(a.route) == 0 {
		return fmt.Sprint("m", a.from.number)
	}
	return fmt.Sprintf("m%d%v", a.from.number, a.route)
}

func (f *formula) String() string {
	args := make([]string, len(f.args))
	for i, arg := range f.args {
		args[i] = arg.String()
	}
	var name string
	switch f.kind {
	case number:
		return fmt.Sprint(f.value)
	case read:
		return strings.TrimSuffix(fmt.Sprintf("%s[%d:]", f.access, f.column), "[0:]")
	case broadcast:
		return fmt.Sprintf("%s[%d]", f.access, f.column)
	case sums:
		return "sums"
	case gather:
		name, args = "gather-"+f.op.String(), []string{f.at(0).String()}
	case linear:
		name = map[[2]bool]string{{true, true}: "scale-offset", {true, false}: "scale", {false, true}: "offset"}[[2]bool{f.scale != nil, f.offset != nil}]
	case operation:
		name = f.op.String()
	case function:
		name = f.math.String()
	case reduction:
		name = "row-" + f.op.String()
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

func (s *stage) String() string {
	var parts, pieces []string
	for _, p := range s.parts {
		parts = append(parts, p.String())
	}
	for _, p := range s.pieces {
		pieces = append(pieces, p.String())
	}
	text := strings.Join(parts, " | ")
	switch s.kind {
	case supplied:
		return "supplied"
	case evaluated:
		return fmt.Sprintf("m%d at %d points", s.pieces[0].access.from.number, s.filter.Points())
	case windowed:
		return fmt.Sprintf("statistics of %s over %d frames", pieces[0], s.window.count)
	case product:
		if text += fmt.Sprintf(", where sums = weights * [%s]", strings.Join(pieces, "; ")); s.filter != nil {
			text += fmt.Sprintf(", %d rows at a time from m%d", s.filter.Outputs, s.filter.inputs.number)
		}
	}
	return text
}
