package blazar

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/blazar-lang/blazar/internal/progress"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/inspect"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// answer is the variable that holds the latest value shown.
const answer = "ans"

// Session runs statements one entry at a time, as blazar repl does. It serves one goroutine at a time.
type Session struct {
	engine      *engine
	interpreter *interp.Session
	prompt      *resolve.Prompt
	entries     int
}

// NewSession returns a session without variables.
func NewSession(options Options) (*Session, error) {
	e, err := newEngine(options)
	if err != nil {
		return nil, err
	}
	e.outlivesErrors = true
	return &Session{engine: e, interpreter: e.newInterpreter("."), prompt: resolve.NewPrompt(interp.Library{}, answer)}, nil
}

// IsUnfinished reports whether text ends inside a statement, so that more lines should be read.
func IsUnfinished(text string) bool { return syntax.IsUnfinished(source.NewFile("", text)) }

// Enter runs statements, and writes the figures that they change. If they end in an expression with no semicolon
// after it, Enter shows its value, summarised if it is large, and keeps it as ans. An error ends only this entry.
func (s *Session) Enter(ctx context.Context, text string) (shown string, err error) {
	s.entries++
	entry, diagnostics := s.prompt.Entry(source.NewFile(fmt.Sprintf("<input %d>", s.entries), text))
	if err := diagnostics.Err(); err != nil {
		return "", located(err)
	}
	if _, err := fmt.Fprint(s.engine.stderr, Render(diagnostics)); err != nil {
		return "", err
	}
	gallery := builtin.GalleryOf(s.interpreter.Thread())
	gallery.Announce = true
	result, err := s.interpreter.Enter(progress.NewContext(ctx, s.engine.meter), entry)
	if s.engine.meter.Clear(); result.IsDefined() {
		s.interpreter.SetVariable(answer, result.First())
		if result.Kind() != value.HostKind { // a figure speaks for itself
			shown = inspect.Summary(result)
		}
	}
	return shown, cmp.Or(located(err), gallery.Flush())
}

// Variables describes each variable in one line, in alphabetical order.
func (s *Session) Variables() []string {
	var lines []string
	variables := s.interpreter.Variables()
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		lines = append(lines, name+" = "+inspect.Brief(variables[name]))
	}
	return lines
}

// Defines reports whether a variable, function or type of that name has been entered.
func (s *Session) Defines(name string) bool { return s.interpreter.Variables()[name].IsDefined() }

// Complete returns the ways to finish the name, field or quoted file name at the end of a line, and the offset
// where it starts.
func (s *Session) Complete(line string) (start int, candidates []string) {
	return inspect.Complete(line, s.interpreter.Variables(), append(interp.Library{}.Names(), syntax.Keywords()...))
}

// Close ends the session, and writes the compiled code to the cache.
func (s *Session) Close() error {
	defer s.engine.close("repl", nil)
	return s.interpreter.Close()
}
