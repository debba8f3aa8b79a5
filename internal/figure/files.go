package figure

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/array/imagefile"
)

// Past either limit, the displays that changed longest ago are written out early.
const (
	maxPendingDisplays = 256
	maxPendingBytes    = 256 << 20
)

// Save writes the display of a figure to a PNG or SVG file. Unless it changes again, it then needs no temporary folder.
func (g *Gallery) Save(ctx context.Context, figure *Figure, path string) (err error) {
	display := figure.display
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		err = imagefile.Save(ctx, path, display.Render())
	case ".svg":
		err = datafile.Error("write the figure", path, datafile.Write(ctx, path, func(out *datafile.Output) error { return writeSVG(out, display.Tiles) }))
	default:
		err = datafile.Error("write the figure", path, errors.New("the name must end in .png or .svg"))
	}
	display.saved = display.saved || err == nil
	return err
}

// changed notes that a figure's file must be written, or written again. It fails if the folder
// cannot be made, or if making room for the figure meant writing others, and that failed.
func (g *Gallery) changed(figure *Figure) error {
	if len(g.pending) == 0 && g.folder != "" && !g.Discard { // now, and not after a long run
		if err := g.makeFolder(); err != nil {
			return err
		}
	}
	display := figure.display
	if g.screen != nil {
		g.screen.list(display.window)
		g.screen.locked(func() { display.dismissals = g.screen.dismissals })
	}
	if display.pending {
		g.forget(slices.Index(g.pending, display))
	}
	display.pending, display.saved, display.charged = true, false, display.bytes()
	g.pending = append(g.pending, display)
	g.pendingBytes += display.charged
	// A few displays always stay, so that an animation of large frames is not written in each round.
	const keptAlways = 8
	for len(g.pending) > maxPendingDisplays || g.pendingBytes > maxPendingBytes && len(g.pending) > keptAlways {
		if err := g.evictOldest(); err != nil {
			return err
		}
	}
	return nil
}

// Flush writes every display that has changed. It is called when the program ends, however it ends.
func (g *Gallery) Flush() error { return g.writeOldest(len(g.pending)) }

// flushUnseen is Flush for the displays that no viewer has, or has dismissed, in their final state.
func (g *Gallery) flushUnseen() error {
	g.screen.locked(func() {
		for i, display := range slices.Backward(g.pending) {
			if g.screen.viewers > 0 || display.dismissals < g.screen.dismissals {
				g.forget(i)
			}
		}
	})
	return g.Flush()
}

// evictOldest moves a display from memory and the screen to a file. What is closed needs none, and a form keeps its displays.
func (g *Gallery) evictOldest() error {
	window, needsFile := g.pending[0].window, true
	if g.screen != nil {
		g.screen.edit(func() {
			if needsFile = window.Form == nil && !window.closed; needsFile {
				g.screen.unlist(window)
			}
		})
	}
	if !needsFile {
		g.forget(0)
		return nil
	}
	return g.writeOldest(1)
}

func (g *Gallery) forget(index int) {
	display := g.pending[index]
	display.pending = false
	g.pendingBytes -= display.charged
	g.pending = slices.Delete(g.pending, index, index+1)
}

// writeOldest writes some pending displays on all cores, and forgets them.
func (g *Gallery) writeOldest(count int) error {
	var displays []*Display
	for range count {
		if display := g.pending[0]; !g.Discard && (!display.saved || !g.isTemporary) {
			displays = append(displays, display)
		}
		g.forget(0)
	}
	if displays == nil {
		return nil
	}
	if err := g.makeFolder(); err != nil {
		return err
	}
	pathOf := func(d *Display) string { return filepath.Join(g.folder, g.Prefix+d.Name+".png") }
	err := cores.Each(len(displays), func(i int) error { return imagefile.Save(g.Writing, pathOf(displays[i]), displays[i].Render()) })
	for _, display := range displays {
		if err == nil && g.Announce {
			g.say("wrote %s", pathOf(display))
		}
	}
	return err
}

func (g *Gallery) makeFolder() (err error) {
	if g.folder != "" {
		err = os.MkdirAll(g.folder, 0o777)
	} else if g.folder, err = os.MkdirTemp("", "blazar-figures-"); err == nil && !g.Announce {
		g.say("figures are in %s", g.folder)
	}
	if err != nil {
		return fmt.Errorf("cannot make a folder for the figures: %w", err)
	}
	return nil
}
