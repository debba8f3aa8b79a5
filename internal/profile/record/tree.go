package record

import (
	"time"

	"github.com/blazar-lang/blazar/internal/source"
)

// mostActivations bounds the call tree. Beyond it a function's further paths are one, directly below the root.
const mostActivations = 200_000

// Function is one of the user's.
type Function struct {
	// Key is what the front end knows it by.
	Key    any
	name   string
	header source.Span
	line   int
}

// Function returns the function with a key, which it makes if need be.
func (c *Cursor) Function(key any, name string, header source.Span) *Function {
	if c.functions[key] == nil {
		f := &Function{Key: key, name: name, header: header, line: lineOf(header)}
		c.functions[key], c.defined, c.byName[name] = f, append(c.defined, f), append(c.byName[name], f)
	}
	return c.functions[key]
}

// Functions lists those that the run has met.
func (c *Cursor) Functions() []*Function { return c.defined }

func lineOf(span source.Span) int {
	if span.File == nil {
		return 0
	}
	line, _ := span.Position()
	return line
}

// functionAt returns the function that a site is in: the last of its name that starts before it.
func (c *Cursor) functionAt(site *source.Site) *Function {
	var found *Function
	for _, f := range c.byName[site.Function] {
		if f.header.File == site.Span.File && f.header.Start <= site.Span.Start && (found == nil || f.header.Start > found.header.Start) {
			found = f
		}
	}
	return found
}

// activation is a function as one line calls it.
type activation struct {
	cursor   *Cursor
	function *Function
	caller   *Line
	// anchor is set if the function is active already. It is the line below which the path last gained a function.
	anchor *Line
	calls  int64
	entry  *Line
	lines  []*Line // by distance from the entry
}

// Line is a line of a function, as one path of calls reaches it.
type Line struct {
	*activation
	number  int
	callees map[*Function]*activation
	regions map[any]*Region
	// region is set if this stands for native code that starts at the line.
	region *Region

	spent              [classCount]time.Duration
	arrays, bytes      int64
	guessed            float64 // nanoseconds of spent
	visits             int64
	onGPU, isEstimated bool
}

type place struct {
	file *source.File
	line int
}

func (l *Line) place() place { return place{l.function.header.File, l.number} }

func (l *Line) allocated(arrays, bytes int64) { l.arrays, l.bytes = l.arrays+arrays, l.bytes+bytes }

func (c *Cursor) newActivation(f *Function, caller *Line) *activation {
	a := &activation{cursor: c, function: f, caller: caller}
	a.entry = &Line{activation: a, number: f.line}
	a.lines, c.activations = []*Line{a.entry}, append(c.activations, a)
	return a
}

// Sibling returns another line of the same call.
func (l *Line) Sibling(number int) *Line {
	a, distance := l.activation, max(number-l.function.line, 0)
	if distance >= len(a.lines) {
		a.lines = append(a.lines, make([]*Line, distance+1-len(a.lines))...)
	}
	if a.lines[distance] == nil {
		a.lines[distance] = &Line{activation: a, number: number}
	}
	return a.lines[distance]
}

// Call counts a call of a function from this line, and returns the function's first line.
func (l *Line) Call(f *Function) *Line {
	a := l.callee(f)
	a.calls++
	return a.entry
}

// callee folds recursion: below the last function that was new to a path, it keeps only the latest two calls. The
// path then still names the same functions, and the callee's caller.
func (l *Line) callee(f *Function) *activation {
	if known := l.callees[f]; known != nil {
		return known
	}
	var a *activation
	switch c := l.cursor; {
	case len(c.activations) >= mostActivations && l != c.root:
		a = c.root.callee(f)
	case !l.isWithin(f):
		a = c.newActivation(f, l)
	case l.anchor == nil:
		a = c.newActivation(f, l)
		a.anchor = l
	case l.caller == l.anchor:
		a = c.newActivation(f, l)
		a.anchor = l.anchor
	default:
		a = l.anchor.callee(l.function).entry.Sibling(l.number).callee(f)
	}
	if l.callees == nil {
		l.callees = map[*Function]*activation{}
	}
	l.callees[f] = a
	return a
}

func (l *Line) isWithin(f *Function) bool {
	for l != nil && l.function != f {
		l = l.caller
	}
	return l != nil
}

// Resolve returns the line of a site in code that was compiled from here on. It counts no call.
func (l *Line) Resolve(site *source.Site) *Line {
	if site == nil {
		return l
	}
	outer := l.Resolve(site.Caller)
	if site.Span.File == nil || site.Span.File.Library {
		return outer
	}
	f := l.cursor.functionAt(site)
	switch {
	case site.Caller == nil && (f == l.function || f == nil && site.Span.File == l.function.header.File):
		return l.Sibling(lineOf(site.Span))
	case f == nil:
		return outer
	}
	return outer.callee(f).entry.Sibling(lineOf(site.Span))
}
