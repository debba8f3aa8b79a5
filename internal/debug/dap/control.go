package dap

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"slices"

	protocol "github.com/google/go-dap"

	"github.com/blazar-lang/blazar/internal/debug"
)

// The filters of setExceptionBreakpoints.
const (
	uncaughtErrors = "uncaught"
	allErrors      = "all"
)

// Stopped implements debug.Listener.
func (s *server) Stopped(e debug.Event) {
	s.client.Send("stopped", protocol.StoppedEventBody{
		Reason: string(e.Reason), Text: e.Text, HitBreakpointIds: e.Breakpoints, ThreadId: threadID, AllThreadsStopped: true,
	})
}

// Log implements debug.Listener.
func (s *server) Log(text string) { _, _ = io.WriteString(output{s.client, "console"}, text) } // which cannot fail

func (s *server) setBreakpoints(a protocol.SetBreakpointsArguments) (any, error) {
	wanted := make([]debug.Breakpoint, len(a.Breakpoints))
	for i, b := range a.Breakpoints {
		wanted[i] = debug.Breakpoint{Line: b.Line + 1 - s.client.firstLine, Condition: b.Condition, Hits: b.HitCondition, Message: b.LogMessage}
	}
	body := protocol.SetBreakpointsResponseBody{Breakpoints: []protocol.Breakpoint{}}
	for _, placed := range s.debugger.SetBreakpoints(a.Source.Path, wanted) {
		body.Breakpoints = append(body.Breakpoints, s.breakpointOf(placed))
	}
	return body, nil
}

func (s *server) breakpointOf(placed debug.Placed) protocol.Breakpoint {
	b := protocol.Breakpoint{
		Id: placed.ID, Verified: placed.Problem == nil, Line: placed.Line - 1 + s.client.firstLine,
		Source: &protocol.Source{Name: filepath.Base(placed.Path), Path: placed.Path},
	}
	if placed.Problem != nil {
		b.Message = placed.Problem.Error()
	}
	return b
}

// announceBreakpoints says what has become of those that were set before the launch.
func (s *server) announceBreakpoints() {
	for _, placed := range s.debugger.Breakpoints() {
		s.client.Send("breakpoint", protocol.BreakpointEventBody{Reason: "changed", Breakpoint: s.breakpointOf(placed)})
	}
}

func (s *server) setExceptionBreakpoints(a protocol.SetExceptionBreakpointsArguments) (any, error) {
	switch {
	case slices.Contains(a.Filters, allErrors):
		s.debugger.SetCatch(debug.CatchAll)
	case slices.Contains(a.Filters, uncaughtErrors):
		s.debugger.SetCatch(debug.CatchUncaught)
	default:
		s.debugger.SetCatch(debug.CatchNone)
	}
	return nil, nil
}

func (s *server) pause(none) (any, error) {
	if !s.run.isDebugged {
		return nil, errors.New("no program is being debugged")
	}
	s.then = append(s.then, s.debugger.Pause)
	return nil, nil
}

// resume makes the handler of continue or a step. The event is for a page that takes over the session later.
func (s *server) resume(motion debug.Motion) func(*request) {
	return func(r *request) {
		err := s.debugger.Resume(motion, func() {
			s.shown = nil
			s.client.respond(r, protocol.ContinueResponseBody{AllThreadsContinued: true}, nil)
			s.client.Send("continued", protocol.ContinuedEventBody{ThreadId: threadID, AllThreadsContinued: true})
		})
		if err != nil {
			s.client.respond(r, nil, err)
		}
	}
}

func (s *server) exceptionInfo(stop *debug.Stop, _ none) (any, error) {
	return protocol.ExceptionInfoResponseBody{ExceptionId: "error", Description: cmp.Or(stop.Text, "there is no error"), BreakMode: "always"}, nil
}
