package debug

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/inspect"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

var errNotExpression = errors.New("this must be one expression, with no assignment; == compares")

// consoleVariables are those that the console has made, for names that the program does not have.
type consoleVariables map[string]value.Value

// scope is what text is evaluated in: a call, the top level of its file, and the console, in that order.
type scope struct {
	own, globals *value.Frame
	console      consoleVariables
}

type snippetKey struct {
	fn   *syntax.Function
	text string
}

// snippet is an expression that the program evaluates at a point, again and again.
type snippet struct {
	*interp.Snippet
	err     error
	globals *value.Frame
}

func slotOf(frame *value.Frame, name string) int {
	if frame == nil {
		return -1
	}
	return slices.IndexFunc(frame.Func.Locals, func(b *syntax.Binding) bool { return b.Name == name })
}

// home returns where a variable of the program is kept, or nil.
func (s scope) home(name string) *value.Value {
	for _, frame := range [...]*value.Frame{s.own, s.globals} {
		if slot := slotOf(frame, name); slot >= 0 {
			return &frame.Slots[slot]
		}
	}
	return nil
}

func (s scope) get(name string) value.Value {
	if place := s.home(name); place != nil {
		return *place
	}
	return s.console[name]
}

func (s scope) set(name string, v value.Value) {
	if place := s.home(name); place != nil {
		*place = v
	} else {
		s.console[name] = v
	}
}

func (s scope) names() []string {
	names := slices.Collect(maps.Keys(s.console))
	for _, frame := range [...]*value.Frame{s.own, s.globals} {
		if frame != nil {
			for _, b := range frame.Func.Locals {
				names = append(names, b.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isForgotten(v value.Value) bool { return v.Host() == interp.Forgotten{} }

// run evaluates a snippet. Its assignments count only if it may change the program.
func (s scope) run(ctx context.Context, at interp.Halt, code *interp.Snippet, mayChange bool) (value.Value, error) {
	if !mayChange && !code.IsExpression() {
		return value.Value{}, errNotExpression
	}
	values := make([]value.Value, len(code.Variables))
	for i, name := range code.Variables {
		if values[i] = s.get(name); isForgotten(values[i]) {
			if values[i] = (value.Value{}); code.Reads(name) {
				return value.Value{}, fmt.Errorf("`%s` is optimised away: compiled code has not stored it", name)
			}
		}
	}
	if !mayChange {
		result, err := at.Evaluate(ctx, code, values)
		return result, brief(err)
	}
	before := slices.Clone(values)
	result, err := at.Evaluate(ctx, code, values)
	for i, v := range values {
		if v != before[i] && v.IsDefined() {
			s.set(code.Variables[i], v)
		}
	}
	return result, brief(err)
}

// brief returns an error without its place, which is in text that the user has just typed.
func brief(err error) error {
	d, _ := errors.AsType[*source.Diagnostic](err)
	if list, ok := errors.AsType[source.Diagnostics](err); ok {
		d = list[slices.IndexFunc(list, func(d *source.Diagnostic) bool { return d.Severity == source.Error })]
	}
	switch {
	case d == nil:
		return err
	case d.Suggestion != "":
		return fmt.Errorf("%s; did you mean `%s`?", d.Message, d.Suggestion) //nolint:staticcheck // it is a question
	default:
		return errors.New(d.Message)
	}
}

// checkExpression finds the faults of an expression that do not depend on where it is evaluated.
func checkExpression(text string) error {
	module, diagnostics := syntax.ParseEntry(source.NewFile("", text))
	if err := diagnostics.Err(); err != nil {
		return brief(err)
	}
	if body := module.Top.Body; len(body) == 1 {
		if s, ok := body[0].(*syntax.ExprStmt); ok {
			if _, assigns := s.X.(*syntax.Assign); !assigns {
				return nil
			}
		}
	}
	return errNotExpression
}

// valueAt evaluates an expression of a breakpoint or a recording.
func (d *Debugger) valueAt(at interp.Halt, text string) (value.Value, error) {
	key := snippetKey{at.Frame().Func, text}
	code := d.snippets[key]
	if code == nil {
		code = &snippet{globals: at.Globals(key.fn.At.File)}
		isUnused := func(name string) bool { return !strings.Contains(text, name) }
		names := slices.DeleteFunc(scope{at.Frame(), code.globals, d.console}.names(), isUnused) // each is copied every time
		code.Snippet, code.err = at.NewSnippet(text, names, key.fn.Device)
		d.snippets[key] = code
	}
	if code.err != nil {
		return value.Value{}, brief(code.err)
	}
	return scope{at.Frame(), code.globals, d.console}.run(at.Context(), at, code.Snippet, false)
}

// scope returns that of a call. One of which compiled code has left nothing has only the top level.
func (s *Stop) scope(index int) (scope, error) {
	call, err := s.call(index)
	if err != nil {
		return scope{}, err
	}
	return scope{call.frame, s.halt.Globals(call.At.File), s.debugger.console}, nil
}

// Evaluate runs text in the scope of a call. Unless it may change the program, it must be an expression. The result
// has no value if the text ends in none.
func (s *Stop) Evaluate(call int, text string, mayChange bool) (Variable, error) {
	in, err := s.scope(call)
	if err != nil {
		return Variable{}, err
	}
	code, err := s.halt.NewSnippet(text, in.names(), in.own != nil && in.own.Func.Device)
	if err != nil {
		return Variable{}, brief(err)
	}
	ctx, cancel := s.interruptible()
	defer cancel()
	result, err := in.run(ctx, s.halt, code, mayChange)
	v := Variable{Name: text, Expression: "(" + text + ")", value: result}
	if slices.Contains(code.Variables, text) {
		v.Expression = text
	}
	return v, err
}

// Complete returns the ways to finish the last word of a line in the scope of a call, and the offset where it starts.
func (s *Stop) Complete(call int, line string) (start int, candidates []string, err error) {
	in, err := s.scope(call)
	if err != nil {
		return 0, nil, err
	}
	variables := map[string]value.Value{}
	for _, name := range in.names() {
		variables[name] = in.get(name)
	}
	start, candidates = inspect.Complete(line, variables, append(interp.Library{}.Names(), syntax.Keywords()...))
	return start, candidates, nil
}
