package debug

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

var errNoCode = errors.New("there is no code on this line or after it")

// files are the user's files in a program. They never change.
type files struct {
	modules []*syntax.Module
	known   map[*source.File]bool
	// placed remembers the places of the modules that have been asked about. The debugger's mutex guards it.
	placed map[*syntax.Module][]place
}

// place is a point, with the function that it is in.
type place struct {
	syntax.Point
	fn *syntax.Function
}

func filesOf(program *syntax.Module) *files {
	all := &files{known: map[*source.File]bool{}, placed: map[*syntax.Module][]place{}}
	var add func(*syntax.Module)
	add = func(m *syntax.Module) {
		if m == nil || m.File.Library || all.known[m.File] {
			return
		}
		all.known[m.File], all.modules = true, append(all.modules, m)
		syntax.Walk(m.Top, func(n syntax.Node) bool {
			if imported, ok := n.(*syntax.Import); ok {
				add(imported.Module)
			}
			return true
		})
	}
	add(program)
	return all
}

// places returns all of a file, in the order of the text.
func (f *files) places(path string) ([]place, error) {
	if f == nil {
		return nil, errors.New("the program has not been loaded")
	}
	wanted, _ := os.Stat(path) // which is nil for a missing file, and so the same as none
	for _, m := range f.modules {
		if info, err := os.Stat(m.File.Name); err == nil && os.SameFile(info, wanted) {
			if f.placed[m] == nil {
				f.placed[m] = placesIn(m.Top, nil)
				slices.SortStableFunc(f.placed[m], func(x, y place) int { return cmp.Compare(x.Span().Start, y.Span().Start) })
			}
			return f.placed[m], nil
		}
	}
	return nil, errors.New("the program does not import this file")
}

func placesIn(fn *syntax.Function, places []place) []place {
	syntax.Walk(fn, func(n syntax.Node) bool {
		if inner, ok := n.(*syntax.Function); ok && inner != fn {
			places = placesIn(inner, append(places, place{syntax.Point{Node: inner, IsEnd: inner.Result == nil}, inner}))
			return false
		}
		if s, ok := n.(syntax.Stmt); ok && syntax.Runs(s) {
			places = append(places, place{syntax.Point{Node: s}, fn})
		}
		if syntax.IsLoop(n) {
			places = append(places, place{syntax.Point{Node: n, IsEnd: true}, fn})
		}
		return true
	})
	return places
}

func lineOf(at source.Span) int {
	line, _ := at.Position()
	return line
}

func (p place) line() int { return lineOf(p.Span()) }

// covers reports whether a line lies in the text of a node.
func covers(n syntax.Node, line int) bool {
	at := n.Span()
	return lineOf(at) <= line && line <= lastLineOf(at)
}

func lastLineOf(at source.Span) int {
	at.Start = max(at.Start, at.End-1)
	return lineOf(at)
}

// onLine returns where a breakpoint on a line stops: once in each function that has code there. A line without
// code stands for the statement that it continues, or else for the next that has some.
func onLine(places []place, line int) (found []place) {
	first, isThere := slices.BinarySearchFunc(places, line, func(p place, line int) int { return cmp.Compare(p.line(), line) })
	if !isThere && first > 0 {
		if s, isSimple := places[first-1].Node.(*syntax.ExprStmt); isSimple && covers(s, line) {
			return places[first-1 : first]
		}
	}
	for _, p := range places[first:] {
		if p.line() != places[first].line() {
			break
		}
		switch i := slices.IndexFunc(found, func(other place) bool { return other.fn == p.fn }); {
		case i < 0:
			found = append(found, p)
		case syntax.IsLoop(found[i].Node) && !found[i].IsEnd && !p.IsEnd:
			found[i] = p // a loop on one line stops in each round
		}
	}
	return found
}

// eachRound returns where a recording for a line is taken: at the end of the loop that starts or ends there, or else
// of the function's outermost loop around it. Outside loops that is the line itself.
func eachRound(places []place, line int) []place {
	own := onLine(places, line)
	if own == nil {
		return nil
	}
	chosen := own[0]
	for _, p := range places { // inner loops end first
		if !p.IsEnd || !syntax.IsLoop(p.Node) || p.fn != own[0].fn || !covers(p.Node, line) {
			continue
		}
		if chosen = p; p.line() == line || lineOf(p.Node.Span()) == line {
			break
		}
	}
	return []place{chosen}
}

func isKernel(fn *syntax.Function) bool { return fn.Kind == syntax.KernelFunc }
