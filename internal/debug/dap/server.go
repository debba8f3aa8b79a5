// Package dap speaks the Debug Adapter Protocol, for Blazar's IDE and for other editors.
//
// A server runs one program. It reads requests on one goroutine, and the program runs on another. The requests,
// events and launch options that the protocol leaves open are described in docs/debugging.md.
package dap

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	protocol "github.com/google/go-dap"

	"github.com/blazar-lang/blazar/internal/debug"
)

// threadID names the one thread that a program has. The threads of a kernel take turns on it.
const threadID = 1

type server struct {
	client   *Client
	load     Loader
	run      run
	debugger *debug.Debugger
	figures  *figures // nil until the launch
	isIDE    bool
	// shown holds the variables that the client can refer to. It belongs to the program's goroutine.
	shown []debug.Variable
	// then holds what must follow the response to the current request.
	then []func()
}

type request struct {
	protocol.Request
	Arguments json.RawMessage `json:"arguments"`
}

// Serve answers requests until the client disconnects, the input ends or ctx does. It then ends the program.
func Serve(ctx context.Context, in io.Reader, out io.Writer, load Loader) error {
	s := &server{client: &Client{out: out, firstLine: 1, firstColumn: 1}, load: load}
	s.debugger = debug.New(s)
	s.run.ctx, s.run.cancel = context.WithCancel(ctx)
	defer s.run.end()
	handlers, reader := s.handlers(), bufio.NewReader(in)
	for {
		r, err := readRequest(reader)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read a message of the Debug Adapter Protocol: %w", err)
		}
		handle := handlers[r.Command]
		switch {
		case r.Type != "request":
		case r.Command == "disconnect":
			s.run.end()
			s.client.respond(r, nil, nil)
			return nil
		case handle == nil:
			s.client.respond(r, nil, fmt.Errorf("blazar dap has no request %q", r.Command))
		default:
			handle(r)
		}
	}
}

func readRequest(reader *bufio.Reader) (*request, error) {
	data, err := protocol.ReadBaseMessage(reader)
	if err != nil {
		return nil, err
	}
	r := &request{}
	return r, json.Unmarshal(data, r)
}

func (s *server) handlers() map[string]func(*request) {
	return map[string]func(*request){
		"initialize":        atOnce(s, s.initialize),
		"launch":            atOnce(s, s.launch),
		"configurationDone": atOnce(s, s.configurationDone),
		"terminate":         atOnce(s, s.terminate),
		"threads":           atOnce(s, s.threads),

		"setBreakpoints":          atOnce(s, s.setBreakpoints),
		"setExceptionBreakpoints": atOnce(s, s.setExceptionBreakpoints),
		"pause":                   atOnce(s, s.pause),
		"continue":                s.resume(debug.Continue),
		"next":                    s.resume(debug.StepOver),
		"stepIn":                  s.resume(debug.StepIn),
		"stepOut":                 s.resume(debug.StepOut),

		"stackTrace":    whilePaused(s, s.stackTrace),
		"scopes":        whilePaused(s, s.scopes),
		"variables":     whilePaused(s, s.variables),
		"evaluate":      whilePaused(s, s.evaluate),
		"setExpression": whilePaused(s, s.setExpression),
		"completions":   whilePaused(s, s.completions),
		"exceptionInfo": whilePaused(s, s.exceptionInfo),

		"blazar.thumbnail":    whilePaused(s, s.thumbnail),
		"blazar.probe":        whilePaused(s, s.probe),
		"blazar.dropProbe":    atOnce(s, s.dropProbe),
		"blazar.setRecorders": atOnce(s, s.setRecorders),
		"blazar.recording":    atOnce(s, s.recording),
	}
}

// none is the arguments of a request that needs none.
type none struct{}

func decode[A any](r *request) (arguments A, err error) {
	if len(r.Arguments) > 0 {
		err = json.Unmarshal(r.Arguments, &arguments)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s: `%s` cannot be a JSON %s", r.Command, wrong.Field, wrong.Value)
	}
	return arguments, err
}

// atOnce makes the handler of a request that the reading goroutine answers.
func atOnce[A any](s *server, answer func(A) (any, error)) func(*request) {
	return func(r *request) {
		var body any
		arguments, err := decode[A](r)
		if err == nil {
			body, err = answer(arguments)
		}
		s.client.respond(r, body, err)
		for _, work := range s.then {
			work()
		}
		s.then = nil
	}
}

type initializeArguments struct {
	ClientID                       string
	LinesStartAt1, ColumnsStartAt1 *bool
}

func (s *server) initialize(a initializeArguments) (any, error) {
	if s.run.program != nil {
		return nil, errLaunched
	}
	if s.isIDE = a.ClientID == "blazar-ide"; a.LinesStartAt1 != nil && !*a.LinesStartAt1 {
		s.client.firstLine = 0
	}
	if a.ColumnsStartAt1 != nil && !*a.ColumnsStartAt1 {
		s.client.firstColumn = 0
	}
	s.then = append(s.then, func() { s.client.Send("initialized", nil) })
	return protocol.Capabilities{
		SupportsConfigurationDoneRequest: true, SupportsTerminateRequest: true, SupportsDelayedStackTraceLoading: true,
		SupportsConditionalBreakpoints: true, SupportsHitConditionalBreakpoints: true, SupportsLogPoints: true,
		SupportsEvaluateForHovers: true, SupportsSetExpression: true, SupportsCompletionsRequest: true, SupportsExceptionInfoRequest: true,
		ExceptionBreakpointFilters: []protocol.ExceptionBreakpointsFilter{
			{Filter: uncaughtErrors, Label: "Uncaught errors", Default: true},
			{Filter: allErrors, Label: "Errors inside try too"},
		},
	}, nil
}

func (s *server) threads(none) (any, error) {
	return protocol.ThreadsResponseBody{Threads: []protocol.Thread{{Id: threadID, Name: "program"}}}, nil
}
