package dap

import (
	"cmp"
	"errors"
	"unicode/utf16"

	protocol "github.com/google/go-dap"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/debug"
)

// mostItems is how many elements one response has.
const mostItems = 1000

// whilePaused makes the handler of a request that the paused program answers, on its own goroutine.
func whilePaused[A any](s *server, answer func(*debug.Stop, A) (any, error)) func(*request) {
	return func(r *request) {
		arguments, err := decode[A](r)
		if err == nil {
			err = s.debugger.Inspect(func(stop *debug.Stop) {
				body, err := caught(func() (any, error) { return answer(stop, arguments) })
				s.client.respond(r, body, err)
			})
		}
		if err != nil {
			s.client.respond(r, nil, err)
		}
	}
}

// caught makes an error of reading an array that was on a device which has failed.
func caught(answer func() (any, error)) (body any, err error) {
	defer array.CatchLost(&err)
	return answer()
}

// callOf returns the place in the stack of a frame's ID. A request without one means the innermost.
func callOf(frameID int) int { return max(frameID-1, 0) }

func (s *server) stackTrace(stop *debug.Stop, a protocol.StackTraceArguments) (any, error) {
	calls := stop.Calls()
	body := protocol.StackTraceResponseBody{StackFrames: []protocol.StackFrame{}, TotalFrames: len(calls)}
	for i := max(a.StartFrame, 0); i < len(calls) && len(body.StackFrames) < cmp.Or(a.Levels, len(calls)); i++ {
		frame := protocol.StackFrame{Id: i + 1, Name: calls[i].Name, Source: sourceOf(calls[i].At.File)}
		frame.Line, frame.Column = s.client.position(calls[i].At)
		body.StackFrames = append(body.StackFrames, frame)
	}
	return body, nil
}

// refer returns the number by which the client asks for the parts of a variable until the program goes on.
func (s *server) refer(v debug.Variable) int {
	s.shown = append(s.shown, v)
	return len(s.shown)
}

// referIfComposite is refer, or 0 for a variable without parts.
func (s *server) referIfComposite(v debug.Variable) int {
	if v.Len() == 0 && len(v.Fields()) == 0 {
		return 0
	}
	return s.refer(v)
}

func (s *server) referred(reference int) (debug.Variable, error) {
	if reference < 1 || reference > len(s.shown) {
		return debug.Variable{}, errors.New("there is no such variable at this stop")
	}
	return s.shown[reference-1], nil
}

func (s *server) scopes(stop *debug.Stop, a protocol.ScopesArguments) (any, error) {
	groups, err := stop.Scopes(callOf(a.FrameId))
	var body protocol.ScopesResponseBody
	for _, group := range groups {
		body.Scopes = append(body.Scopes, protocol.Scope{Name: group.Name, VariablesReference: s.refer(group)})
	}
	return body, err
}

func (s *server) variables(_ *debug.Stop, a protocol.VariablesArguments) (any, error) {
	whole, err := s.referred(a.VariablesReference)
	var parts []debug.Variable
	if a.Filter != "indexed" {
		parts = whole.Fields()
	}
	if a.Filter != "named" {
		parts = append(parts, whole.Items(a.Start, min(cmp.Or(a.Count, mostItems), mostItems))...)
	}
	body := protocol.VariablesResponseBody{Variables: []protocol.Variable{}}
	for _, v := range parts {
		body.Variables = append(body.Variables, protocol.Variable{
			Name: v.Name, Value: v.Text(), Type: v.Type(), EvaluateName: v.Expression,
			VariablesReference: s.referIfComposite(v), IndexedVariables: v.Len(),
		})
	}
	return body, err
}

func (s *server) evaluate(stop *debug.Stop, a protocol.EvaluateArguments) (any, error) {
	v, err := stop.Evaluate(callOf(a.FrameId), a.Expression, a.Context == "repl" || a.Context == "")
	body := protocol.EvaluateResponseBody{Result: v.Text(), Type: v.Type(), VariablesReference: s.referIfComposite(v), IndexedVariables: v.Len()}
	if err == nil && a.Context == "hover" && v.IsDefinition() {
		return nil, errors.New("it is no variable") // so that the editor shows its documentation
	}
	if a.Context != "watch" {
		body.Result = v.Details()
	}
	return body, err
}

func (s *server) setExpression(stop *debug.Stop, a protocol.SetExpressionArguments) (any, error) {
	v, err := stop.Evaluate(callOf(a.FrameId), a.Expression+" = "+a.Value+"\n"+a.Expression, true)
	v.Expression = a.Expression
	return protocol.SetExpressionResponseBody{Value: v.Text(), Type: v.Type(), VariablesReference: s.referIfComposite(v), IndexedVariables: v.Len()}, err
}

func (s *server) completions(stop *debug.Stop, a protocol.CompletionsArguments) (any, error) {
	units := utf16.Encode([]rune(a.Text))
	line := string(utf16.Decode(units[:min(max(a.Column-s.client.firstColumn, 0), len(units))]))
	start, candidates, err := stop.Complete(callOf(a.FrameId), line)
	body := protocol.CompletionsResponseBody{Targets: []protocol.CompletionItem{}}
	for _, candidate := range candidates {
		body.Targets = append(body.Targets, protocol.CompletionItem{Label: candidate, Length: len(utf16.Encode([]rune(line[start:])))})
	}
	return body, err
}
