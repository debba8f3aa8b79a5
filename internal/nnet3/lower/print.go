package lower

import (
	"fmt"
	"strings"
)

func (a *access) String() string {
	return fmt.Sprintf("m%d[%s]", a.from.number, strings.TrimSpace(a.route.String()))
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
		return strings.TrimSuffix(strings.Replace(fmt.Sprintf("%s[%d:]", f.access, f.column), "[]", "", 1), "[0:]")
	case broadcast:
		return strings.Replace(fmt.Sprintf("%s[%d]", f.access, f.column), "[]", "", 1)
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
