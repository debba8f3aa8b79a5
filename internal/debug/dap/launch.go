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
	"github.com/blazar-lang/blazar/internal/source"
)

// Launch holds the arguments of a launch request.
type Launch struct {
	Program string
	Args    []string
	Cwd     string

	Device, Precision string
	Threads           int
	// Figures is a folder to save figures in. Without one they are live.
	Figures string

	NoDebug, StopOnEntry bool
	Profile              Profiling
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

// Loader makes a program ready to run. What it starts must end with ctx. The debugger is nil if there is to be none.
type Loader func(ctx context.Context, launch Launch, client *Client, debugger *debug.Debugger) (Program, error)

// Program is what a launch runs.
type Program interface {
	// Run is called once.
	Run(ctx context.Context) error
	// ShowsFigures reports whether a run that has ended still has something on show.
	ShowsFigures() bool
}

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

	program    Program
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
	debugger := s.debugger
	if launch.NoDebug || launch.Profile.On {
		debugger = nil
	} else if launch.StopOnEntry {
		debugger.StopOnEntry()
	}
	program, err := s.load(s.run.ctx, launch, s.client, debugger)
	if err != nil {
		s.client.Report(err)
		return nil, err
	}
	s.run.program = program
	if debugger == nil {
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
		status := 0
		if err := r.program.Run(ctx); err != nil {
			if status = exitFailed; ctx.Err() != nil {
				status = exitInterrupted
			}
			s.client.Report(err)
		}
		s.debugger.End()
		s.client.Send("exited", protocol.ExitedEventBody{ExitCode: status})
		if r.program.ShowsFigures() {
			<-ctx.Done() // an editor disconnects when it hears that all is over
		}
		s.sendTerminated()
	}()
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
