package interp

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// debug runs a launch if a debugger may stop in it, and reports whether it has. It interprets only the threads
// that may stop, a chosen one before all others, and offers the rest.
func (l *launch) debug(t *thread, site *callSite) bool {
	d := t.debugging
	if d == nil || d.evaluating {
		return false
	}
	d.launches++
	if l.number = d.launches; t.launch != nil {
		return false
	}
	t.heedIfAlerted()
	if !d.MayStop() {
		return false
	}
	functions := l.functions()
	all, positions := d.Wants(l.number, l.Grid, functions)
	if !all && positions == nil {
		return false
	}
	total := 1.0
	for _, extent := range l.Grid {
		total *= float64(extent)
	}
	if l.Block != nil || l.Kernel.Func.Outputs != nil || total > math.MaxInt32 { // the threads cannot be told apart
		l.interpret(t)
		return true
	}
	l.Done, l.threads = []int{0}, nil
	for asked, offers := d.changes, true; l.Done[0] < int(total); {
		if asked != d.changes {
			asked, offers = d.changes, true
			all, positions = d.Wants(l.number, l.Grid, functions)
		}
		chosen, found := l.firstToRun(positions)
		switch {
		case found && !all && !l.Serial:
			l.Done = append(l.Done, chosen)
			l.runThread(t, chosen)
		case !found && !all && offers:
			if offers = false; l.offer(t, site) {
				return true
			}
		default:
			if l.Done[0]++; !slices.Contains(l.Done[1:], l.Done[0]-1) {
				l.runThread(t, l.Done[0]-1)
			}
		}
	}
	return true
}

// functions returns the kernel and what it may call.
func (l *launch) functions() []*syntax.Function {
	functions := []*syntax.Function{l.Kernel.Func}
	for c := range l.reach().seen {
		functions = append(functions, c.Func)
	}
	return functions
}

// firstToRun returns the number of the first of some threads that has not run.
func (l *launch) firstToRun(positions [][]int) (int, bool) {
	for _, pos := range positions {
		number := 0
		for d, extent := range l.Grid {
			number = number*extent + pos[d]
		}
		if number >= l.Done[0] && !slices.Contains(l.Done[1:], number) {
			return number, true
		}
	}
	return 0, false
}

func (l *launch) positionOf(number int) []int {
	pos := make([]int, len(l.Grid))
	for d, extent := range slices.Backward(l.Grid) {
		pos[d], number = number%extent, number/extent
	}
	return pos
}

func (l *launch) runThread(t *thread, number int) {
	t.launch = l
	l.resume(number)
	f := l.point(t, l.Grid, make([]int, len(l.Grid)), l.positionOf(number))
	l.runPoint(t, f)
	f.release()
	t.launch = nil
}
