package debug

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Breakpoint is what the user asks for.
type Breakpoint struct {
	Line int
	// Condition is an expression. In a kernel, `pos ==` and whole numbers choose a thread.
	Condition string
	// Hits chooses among the times that the condition holds: N or ==N, >N, >=N, <N, <=N, or %N for every Nth.
	Hits string
	// Message, if set, is logged in place of stopping, with the value of each {expression}.
	Message string
}

// Placed is what became of a Breakpoint.
type Placed struct {
	ID   int
	Path string
	// Line may have moved to where there is code.
	Line int
	// Problem says why it never stops.
	Problem error
}

type breakpoint struct {
	Breakpoint
	Placed   Placed
	places   []place
	position []int // that the condition chooses
	counts   func(hits int) bool

	// The rest belongs to the program's goroutine.
	hits int
	// launch and thread are those that it last stopped in.
	launch, thread int
	warned         bool
}

// SetBreakpoints replaces those of a file. One that stays as it was keeps its count.
func (d *Debugger) SetBreakpoints(path string, wanted []Breakpoint) (placed []Placed) {
	d.change(func() {
		old, list := d.breakpoints[path], make([]*breakpoint, len(wanted))
		for i, spec := range wanted {
			spec.Condition = strings.TrimSpace(spec.Condition)
			if k := slices.IndexFunc(old, func(b *breakpoint) bool { return b.Breakpoint == spec }); k >= 0 && !slices.Contains(list, old[k]) {
				list[i] = old[k]
			} else {
				d.lastID++
				list[i] = &breakpoint{Breakpoint: spec, Placed: Placed{ID: d.lastID, Path: path, Line: spec.Line}}
				list[i].place(d.files)
			}
			placed = append(placed, list[i].Placed)
		}
		d.breakpoints[path], d.changed = list, d.changed || !slices.Equal(old, list)
	})
	return placed
}

// Breakpoints lists them all, in the order that they were set.
func (d *Debugger) Breakpoints() (placed []Placed) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, b := range inOrder(d.breakpoints) {
		placed = append(placed, b.Placed)
	}
	return placed
}

func inOrder(byPath map[string][]*breakpoint) []*breakpoint {
	all := slices.Concat(slices.Collect(maps.Values(byPath))...)
	slices.SortFunc(all, func(x, y *breakpoint) int { return cmp.Compare(x.Placed.ID, y.Placed.ID) })
	return all
}

func (b *breakpoint) place(in *files) {
	places, err := in.places(b.Placed.Path)
	if b.places = onLine(places, b.Line); err == nil && b.places == nil {
		err = errNoCode
	}
	if err == nil && b.Condition != "" {
		b.position, err = parsePosition(b.Condition), checkExpression(b.Condition)
	}
	if err == nil {
		b.counts, err = parseHits(b.Hits)
	}
	if b.Placed.Problem = err; err != nil {
		b.places = nil
	} else {
		b.Placed.Line = b.places[0].line()
	}
}

// parsePosition returns the numbers of a condition such as pos == [3, 4], or nil for any other.
func parsePosition(condition string) (pos []int) {
	list, chooses := strings.CutPrefix(strings.Join(strings.Fields(condition), ""), "pos==")
	if !chooses {
		return nil
	}
	for word := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(list, "["), "]"), ",") {
		n, err := strconv.Atoi(word)
		if err != nil {
			return nil
		}
		pos = append(pos, n)
	}
	return pos
}

func formatPosition(pos []int) string {
	if len(pos) == 1 {
		return fmt.Sprint("pos ", pos[0])
	}
	return "pos " + strings.ReplaceAll(fmt.Sprint(pos), " ", ", ")
}

func parseHits(text string) (func(hits int) bool, error) {
	text = cmp.Or(strings.TrimSpace(text), ">0")
	number := strings.TrimLeft(text, "<>=%")
	n, err := strconv.Atoi(strings.TrimSpace(number))
	counts := map[string]func(int) bool{
		"":   func(hits int) bool { return hits == n },
		"==": func(hits int) bool { return hits == n },
		">":  func(hits int) bool { return hits > n },
		">=": func(hits int) bool { return hits >= n },
		"<":  func(hits int) bool { return hits < n },
		"<=": func(hits int) bool { return hits <= n },
		"%":  func(hits int) bool { return n > 0 && hits%n == 0 },
	}[strings.TrimSuffix(text, number)]
	if err != nil || counts == nil {
		return nil, fmt.Errorf("%q is no hit count: write 5, >=5 or %%5", text)
	}
	return counts, nil
}

// settings are those that the program has taken up.
type settings struct {
	catch       Catch
	at          map[syntax.Point]*actions
	in          map[*syntax.Function]bool
	breakpoints []*breakpoint
	recordings  []*Recording
}

// actions are what happens at a point.
type actions struct {
	breakpoints []*breakpoint
	recordings  []*Recording
}

func (s *settings) collect(breakpoints map[string][]*breakpoint, recordings []*Recording) {
	s.at, s.in = map[syntax.Point]*actions{}, map[*syntax.Function]bool{}
	s.breakpoints, s.recordings = inOrder(breakpoints), recordings
	at := func(p place) *actions {
		if s.at[p.Point] == nil {
			s.at[p.Point], s.in[p.fn] = &actions{}, true
		}
		return s.at[p.Point]
	}
	for _, b := range s.breakpoints {
		for _, p := range b.places {
			at(p).breakpoints = append(at(p).breakpoints, b)
		}
	}
	for _, r := range recordings {
		for _, p := range r.places {
			at(p).recordings = append(at(p).recordings, r)
		}
	}
}

// act records, logs and tests at a point. The event has no reason if the program is to go on.
func (d *Debugger) act(a *actions, at interp.Halt) (event Event) {
	for _, r := range a.recordings {
		v, err := d.valueAt(at, r.Expression)
		r.add(at.Frame(), v, err, RecordingBytes/len(d.taken.recordings))
	}
	for _, b := range a.breakpoints {
		holds, err := d.holds(b, at)
		if err != nil {
			event.Text = fmt.Sprintf("the condition `%s` has failed: %v", b.Condition, err)
			d.listener.Log(event.Text + "\n")
		} else if !holds {
			continue
		} else if b.hits++; !b.counts(b.hits) {
			continue
		} else if b.Message != "" {
			d.listener.Log(d.interpolate(b.Message, at) + "\n")
			continue
		}
		b.launch, b.thread = at.Thread()
		event.Reason, event.Breakpoints = AtBreakpoint, append(event.Breakpoints, b.Placed.ID)
	}
	return event
}

// isSpent reports whether a breakpoint has had its one thread of a launch. That rule is for those that ask for no
// particular times, and would otherwise stop in every thread.
func (b *breakpoint) isSpent(launch int) bool {
	return launch != 0 && launch == b.launch && b.Breakpoint == Breakpoint{Line: b.Line}
}

func (d *Debugger) holds(b *breakpoint, at interp.Halt) (bool, error) {
	launch, thread := at.Thread()
	switch {
	case b.Condition == "":
		return !b.isSpent(launch) || thread == b.thread, nil
	case b.position != nil && launch != 0:
		return slices.Equal(b.position, at.Position()), nil
	case b.position != nil && slotOf(at.Frame(), "pos") < 0:
		return false, nil
	}
	v, err := d.valueAt(at, b.Condition)
	if err != nil {
		return false, err
	}
	return value.Truth(v)
}

func (d *Debugger) interpolate(message string, at interp.Halt) string {
	var text strings.Builder
	for {
		before, rest, _ := strings.Cut(message, "{")
		expression, after, isClosed := strings.Cut(rest, "}")
		if !isClosed {
			return text.String() + message
		}
		switch v, err := d.valueAt(at, expression); {
		case err != nil:
			fmt.Fprintf(&text, "%s<%v>", before, err)
		case v.Kind() == value.StringKind:
			text.WriteString(before + v.Text())
		default:
			text.WriteString(before + Variable{value: v}.Text())
		}
		message = after
	}
}

// Wants implements interp.Debugger.
func (d *Debugger) Wants(launch int, grid []int, functions []*syntax.Function) (all bool, positions [][]int) {
	isReached := func(p place) bool {
		return slices.ContainsFunc(functions, func(fn *syntax.Function) bool { return fn.At.Contains(p.fn.At) })
	}
	all = d.step.motion == StepIn && d.step.launch != launch && d.Knows(functions[0].At.File) ||
		slices.ContainsFunc(d.taken.recordings, func(r *Recording) bool { return slices.ContainsFunc(r.places, isReached) })
	for _, b := range d.taken.breakpoints {
		switch {
		case b.isSpent(launch) || !slices.ContainsFunc(b.places, isReached):
		case b.position == nil:
			all = true
		case slices.EqualFunc(b.position, grid, func(i, extent int) bool { return 0 <= i && i < extent }):
			positions = append(positions, b.position)
		default:
			if positions = append([][]int{}, positions...); !b.warned { // not nil, so that the launch ignores it
				b.warned = true
				d.listener.Log(fmt.Sprintf("Line %d: this launch of %s has no thread at %s, since its grid is %s.\n",
					b.Placed.Line, functions[0].Name, formatPosition(b.position), array.FormatShape(grid)))
			}
		}
	}
	return all, positions
}
