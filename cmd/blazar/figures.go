package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/blazar-lang/blazar"
	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/figure/live"
	"github.com/blazar-lang/blazar/internal/server"
)

// figureFlags say where the figures of a run go.
type figureFlags struct {
	folder    string
	noBrowser bool
	port      int
}

func addFigureFlags(command *cobra.Command) *figureFlags {
	f, flags := &figureFlags{}, command.Flags()
	flags.StringVar(&f.folder, "figures", "", "save figures as PNG files in `DIR`, and show none")
	flags.BoolVar(&f.noBrowser, "no-browser", false, "serve the figures, but only print their address")
	flags.Var(bounded[int]{&f.port, 0, 65535}, "port", "the port to serve the figures on; 0 is any free one")
	return f
}

// around runs work, which uses the options. If someone is there to see its figures, they are served from the first one on,
// and until they are closed.
func (f *figureFlags) around(command *cobra.Command, options *blazar.Options, path string, work func() error) error {
	onTerminal := term.IsTerminal(int(os.Stdout.Fd()))
	if f.folder != "" || !onTerminal && !f.noBrowser && !command.Flags().Changed("port") {
		return work()
	}
	serving, stop := context.WithCancel(command.Context())
	defer stop()
	var screen *figure.Screen
	screen = figure.NewScreen(func(messages io.Writer) bool {
		err := f.serve(serving, screen, filepath.Base(path), onTerminal, messages)
		if err != nil {
			_, _ = fmt.Fprintf(messages, "warning: the figures go to files: %v\n", err)
		}
		return err == nil
	})
	options.Screen = screen

	err := work()
	var ending error
	if err != nil {
		ending = errors.New(blazar.Render(err))
	}
	if screen.HasWindows() && serving.Err() == nil {
		if err != nil { // now, and not once the figures are closed
			command.PrintErr(ending)
			err = errors.New("the program has failed, as shown above")
		}
		command.PrintErrln("The figures stay until you close them or press Ctrl-C.")
	}
	return errors.Join(err, screen.Linger(serving, ending))
}

// serve starts the server of a screen. Messages that cannot be written are no reason to stop.
func (f *figureFlags) serve(ctx context.Context, screen *figure.Screen, name string, onTerminal bool, messages io.Writer) error {
	page, err := live.Page(screen, name)
	if err != nil {
		return err
	}
	s, err := server.Listen(f.port, page)
	if err != nil {
		return err
	}
	go func() {
		if err := s.Serve(ctx); err != nil {
			_, _ = fmt.Fprintf(messages, "warning: the figures are no longer served: %v\n", err)
		}
	}()
	_, _ = fmt.Fprintf(messages, "Figures: %s\n", s.URL())
	if os.Getenv("SSH_CONNECTION") != "" {
		_, _ = fmt.Fprintf(messages, "To open that on your own machine, first run there: ssh -N -L %[1]d:127.0.0.1:%[1]d HOST\n", s.Port())
	}
	if onTerminal && !f.noBrowser {
		go openBrowser(s, messages)
	}
	return nil
}

// openBrowser may not return until the browser closes.
func openBrowser(s *server.Server, messages io.Writer) {
	if err := s.OpenBrowser(); err != nil {
		_, _ = fmt.Fprintf(messages, "Open it yourself: %v\n", err)
	}
}
