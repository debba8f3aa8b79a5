package dap

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/figure/live"
	pages "github.com/blazar-lang/blazar/internal/server"
)

// figures are the live figures of a run, and its probes. No port is open until there is one of either.
type figures struct {
	screen *figure.Screen
	// serve starts the server once, and tells the client its address.
	serve func() (address string, err error)
}

// newFigures returns figures that are served until ctx ends. The address is printed too, unless the client shows them itself.
func newFigures(ctx context.Context, client *Client, program string, printsAddress bool) *figures {
	f := &figures{}
	f.screen = figure.NewScreen(func(messages io.Writer) bool {
		address, err := f.serve()
		if err != nil {
			_, _ = fmt.Fprintf(messages, "warning: the figures go to files: %v\n", err)
		} else if printsAddress {
			_, _ = fmt.Fprintf(messages, "Figures: %s\n", address)
		}
		return err == nil
	})
	f.serve = sync.OnceValues(func() (string, error) {
		page, err := live.Page(f.screen, program)
		if err != nil {
			return "", err
		}
		s, err := pages.Listen(0, page)
		if err != nil {
			return "", err
		}
		go func() {
			if err := s.Serve(ctx); err != nil {
				client.Report(fmt.Errorf("the figures are no longer served: %w", err))
			}
		}()
		client.Send("blazar.figures", map[string]string{"url": s.URL()})
		return s.URL(), nil
	})
	return f
}

func (f *figures) pin(name string, drawn figure.Figure) error {
	f.screen.Pin(name, drawn)
	_, err := f.serve()
	return err
}
