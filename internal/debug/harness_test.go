package debug_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/blazar-lang/blazar"
	"github.com/blazar-lang/blazar/internal/debug"
)

// session is a program under a debugger. Lines are named by a comment at their end, such as `% here`.
type session struct {
	*debug.Debugger
	t       *testing.T
	path    string
	text    string
	stops   chan debug.Event
	ended   chan error
	cancel  context.CancelFunc
	timings blazar.Timings
	event   debug.Event // the latest
	err     error       // that has ended the run

	mutex  sync.Mutex
	output strings.Builder
	// printed gets a word each time that the program prints, unless it holds one.
	printed chan struct{}
}

func newSession(t *testing.T, text string) *session {
	s := &session{t: t, path: filepath.Join(t.TempDir(), "main.q"), text: text, stops: make(chan debug.Event, 1), ended: make(chan error, 1), printed: make(chan struct{}, 1)}
	s.write("main.q", text)
	s.Debugger = debug.New(s)
	return s
}

func (s *session) write(name, text string) string {
	path := filepath.Join(filepath.Dir(s.path), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func (s *session) Stopped(e debug.Event) { s.stops <- e }

func (s *session) Log(text string) { _, _ = s.Write([]byte(text)) }

func (s *session) Write(text []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	select {
	case s.printed <- struct{}{}:
	default:
	}
	return s.output.Write(text)
}

func (s *session) written() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.output.String()
}

func (s *session) line(name string) int {
	before, _, found := strings.Cut(s.text, "% "+name+"\n")
	if !found {
		s.t.Fatalf("no line is called %s", name)
	}
	return strings.Count(before, "\n") + 1
}

// breakAt sets a breakpoint for each "name" or "name if condition".
func (s *session) breakAt(lines ...string) *session {
	var wanted []debug.Breakpoint
	for _, line := range lines {
		name, condition, _ := strings.Cut(line, " if ")
		wanted = append(wanted, debug.Breakpoint{Line: s.line(name), Condition: condition})
	}
	s.SetBreakpoints(s.path, wanted)
	return s
}

func (s *session) start() *session {
	program, err := blazar.Load(s.path)
	if err != nil {
		s.t.Fatal(blazar.Render(err))
	}
	program = program.Under(s.Debugger)
	ctx, cancel := context.WithCancel(context.Background())
	s.cancel = cancel
	s.t.Cleanup(cancel)
	go func() { s.ended <- program.Run(ctx, nil, blazar.Options{Stdout: s, Timings: &s.timings}) }()
	return s
}

func (s *session) inspect(work func(*debug.Stop)) {
	s.t.Helper()
	done := make(chan struct{})
	if err := s.Inspect(func(stop *debug.Stop) { work(stop); close(done) }); err != nil {
		s.t.Fatal(err)
	}
	<-done
}

// next waits for a stop and returns the names of the lines in its stack, or else "ended".
func (s *session) next() string {
	select {
	case s.err = <-s.ended:
		return "ended"
	case s.event = <-s.stops:
	}
	var names []string
	s.inspect(func(stop *debug.Stop) {
		for _, call := range stop.Calls() {
			line, _ := call.At.Position()
			_, name, _ := strings.Cut(call.At.File.Line(line), "% ")
			names = append(names, name)
		}
	})
	return strings.Join(names, " < ")
}

func (s *session) expect(place string) {
	s.t.Helper()
	if got := s.next(); got != place {
		s.t.Fatalf("it is at %q, want %q; error: %v; output:\n%s", got, place, s.err, s.written())
	}
}

func (s *session) resume(motion debug.Motion) {
	s.t.Helper()
	if err := s.Resume(motion, func() {}); err != nil {
		s.t.Fatal(err)
	}
}

// move makes the same motion to each of the places in turn.
func (s *session) move(motion debug.Motion, places ...string) {
	s.t.Helper()
	for _, place := range places {
		s.resume(motion)
		s.expect(place)
	}
}

func (s *session) evaluate(call int, text string, mayChange bool) (shown string) {
	s.t.Helper()
	s.inspect(func(stop *debug.Stop) {
		v, err := stop.Evaluate(call, text, mayChange)
		if shown = v.Text(); err != nil {
			shown = "error: " + err.Error()
		}
	})
	return shown
}

// check takes entries for the console, each followed by what it must give.
func (s *session) check(pairs ...string) {
	s.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := s.evaluate(0, pairs[i], true); got != pairs[i+1] {
			s.t.Errorf("%s gives %q, want %q", pairs[i], got, pairs[i+1])
		}
	}
}

func listed(variables []debug.Variable) string {
	var texts []string
	for _, v := range variables {
		texts = append(texts, fmt.Sprintf("%s=%s", v.Name, v.Text()))
	}
	return strings.Join(texts, "; ")
}

func (s *session) checkLocals(call int, want string) {
	s.t.Helper()
	var got string
	s.inspect(func(stop *debug.Stop) {
		scopes, _ := stop.Scopes(call)
		got = listed(scopes[0].Fields())
	})
	if got != want {
		s.t.Errorf("the variables are\n%s\nwant\n%s", got, want)
	}
}

// finish lets the program run to its end, and checks all that it has printed.
func (s *session) finish(output string) {
	s.t.Helper()
	if s.breakAt().move(debug.Continue, "ended"); s.err != nil || s.written() != output {
		s.t.Errorf("it ends with %v and prints\n%swant\n%s", s.err, s.written(), output)
	}
}
