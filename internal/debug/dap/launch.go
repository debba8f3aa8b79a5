package dap

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	protocol "github.com/google/go-dap"

	"github.com/blazar-lang/blazar/internal/debug"
	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/source"
)

// Launch holds the arguments of a launch request.
type Launch struct {
	Program string
	Args    []string
	Cwd     string

	Device, Precision string
	Threads           int
	// Figures is the folder that figures are saved in. Without one, LiveFigures serves them instead.
	Figures     string
	LiveFigures bool

	NoDebug, StopOnEntry bool
	Profile              Profiling
	// Remarks asks for the compiler's at the end of the run. A profile has them anyway.
	Remarks bool
}

// Profiling is the launch option profile: a boolean, or the name of a file to save the profile in.
type Profiling struct {
	On   bool
	File string
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Profiling) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &p.On) != nil && json.Unmarshal(data, &p.File) != nil {
		return errors.New("launch: `profile` must be true, false or the name of a file")
	}
	p.On = p.On || p.File != ""
	return nil
}

// Setup is what a program is launched with.
type Setup struct {
	Launch
	Client *Client
	// Debugger is nil unless the program is debugged, and Screen unless its figures are live.
	Debugger *debug.Debugger
	Screen   *figure.Screen
}

// Loader makes a program ready, and returns what runs it once.
type Loader func(Setup) (run func(context.Context) error, err error)

const (
	exitFailed      = 1
	exitInterrupted = 130
	// endingGrace is how long a program has to notice that its client is leaving.
	endingGrace = 700 * time.Millisecond
)

var errLaunched = errors.New("a program has been launched already; start another blazar dap for the next")

// run is the life of the program.
type run struct {
	// ctx lasts as long as the server.
	ctx    context.Context
	cancel context.CancelFunc

	program    func(context.Context) error
	isDebugged bool
	configured bool
	interrupt  context.CancelFunc // nil until it has started
	ended      chan struct{}
	terminated sync.Once
}

func (r *run) end() {
	if r.cancel(); r.ended != nil {
		select {
		case <-r.ended:
		case <-time.After(endingGrace):
		}
		r.ended = nil
	}
}

func (s *server) launch(launch Launch) (any, error) {
	switch {
	case s.run.program != nil:
		return nil, errLaunched
	case launch.Program == "":
		return nil, errors.New("launch: `program` must name a .q file")
	}
	setup, figures := Setup{Launch: launch, Client: s.client}, newFigures(s.run.ctx, s.client, filepath.Base(launch.Program), !s.isIDE)
	if figures.screen.OutlastsViewers = s.isIDE; launch.LiveFigures && launch.Figures == "" {
		setup.Screen = figures.screen
	}
	if !launch.NoDebug && !launch.Profile.On {
		setup.Debugger = s.debugger
	}
	program, err := s.load(setup)
	if err != nil {
		s.client.Report(err)
		return nil, err
	}
	if s.run.program, s.figures = program, figures; launch.StopOnEntry {
		s.debugger.StopOnEntry()
	}
	if s.run.isDebugged = setup.Debugger != nil; !s.run.isDebugged {
		s.run.configured = true
	} else {
		s.then = append(s.then, s.announceBreakpoints)
	}
	s.then = append(s.then, s.startIfReady)
	return nil, nil
}

func (s *server) configurationDone(none) (any, error) {
	s.run.configured = true
	s.then = append(s.then, s.startIfReady)
	return nil, nil
}

func (s *server) startIfReady() {
	r := &s.run
	if r.program == nil || !r.configured || r.interrupt != nil {
		return
	}
	ctx, interrupt := context.WithCancel(r.ctx)
	ended := make(chan struct{})
	r.interrupt, r.ended = interrupt, ended
	go func() {
		defer close(ended)
		s.runToEnd(ctx)
	}()
}

func (s *server) runToEnd(ctx context.Context) {
	status, err := 0, s.run.program(ctx)
	if s.debugger.End(); err != nil {
		if status = exitFailed; ctx.Err() != nil {
			status = exitInterrupted
		}
		s.client.Report(err)
		err = errors.New(source.Render(err))
	}
	s.client.Send("exited", protocol.ExitedEventBody{ExitCode: status})
	// An editor disconnects when it hears that all is over, and that would end the figures.
	if err := s.figures.screen.Linger(ctx, err); err != nil {
		s.client.Report(err)
	}
	s.sendTerminated()
}

func (s *server) sendTerminated() { s.run.terminated.Do(func() { s.client.Send("terminated", nil) }) }

func (s *server) terminate(none) (any, error) {
	if s.run.interrupt == nil {
		s.run.interrupt = func() {} // so that it never starts
		s.then = append(s.then, s.sendTerminated)
	}
	s.then = append(s.then, s.run.interrupt)
	return nil, nil
}

// placeOf returns the place in the user's code of an error, or of the gravest of a list. It may be the zero Span.
func placeOf(problem error) source.Span {
	d, _ := errors.AsType[*source.Diagnostic](problem)
	if list, ok := errors.AsType[source.Diagnostics](problem); ok && len(list) > 0 {
		d = slices.MinFunc(list, func(x, y *source.Diagnostic) int { return int(x.Severity) - int(y.Severity) })
	}
	if d == nil {
		return source.Span{}
	}
	at, _ := d.Visible()
	return at
}

func sourceOf(file *source.File) *protocol.Source {
	path, _ := filepath.Abs(file.Name) // which fails only if the working folder has gone
	return &protocol.Source{Name: filepath.Base(file.Name), Path: path}
}
