package figure

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/blazar-lang/blazar/internal/array/imagefile"
)

// Past either limit, the displays that changed longest ago are written out early.
const (
	maxPendingDisplays = 256
	maxPendingBytes    = 256 << 20
)

// Gallery is the figures and forms of one run of a program without a screen.
type Gallery struct {
	// Hold makes drawings go to the last window instead of a new one.
	Hold bool
	// Discard drops figures instead of writing them.
	Discard bool
	// Announce names each file on the messages as it is written.
	Announce bool
	// Prefix starts the names of the files.
	Prefix string

	folder   string
	messages io.Writer
	// current was drawn last, and window last outside a form.
	current, window *Figure
	// tiled is the window in which Subplot has chosen the place of the next drawing.
	tiled *Display
	// pending is the displays that are still to be written, the most recently changed last.
	pending        []*Display
	pendingBytes   int
	windows, forms int
	warnedOfDrop   bool
}

// NewGallery returns a gallery that writes to folder. If that is empty, the first file goes to a new
// temporary folder, which is named on messages.
func NewGallery(folder string, messages io.Writer) *Gallery {
	return &Gallery{folder: folder, messages: messages}
}

// NewForm returns an empty form.
func (g *Gallery) NewForm(title string) *Form {
	g.forms++
	form := &Form{Title: title, Width: 800, Height: 600, name: fmt.Sprintf("form-%d", g.forms)}
	form.Root = &Control{Kind: VerticalLayout, form: form}
	return form
}

// Current returns the figure that was drawn last, or nil.
func (g *Gallery) Current() *Figure { return g.current }

// Show draws an image in a display, or in a window if display is nil.
func (g *Gallery) Show(display *Display, image *Image) (*Figure, error) {
	figure := g.target(display)
	figure.setImage(image)
	return figure, g.Changed(figure)
}

// Plot draws series in a display, replacing its content, or in a window if display is nil.
func (g *Gallery) Plot(display *Display, series ...Series) (*Figure, error) {
	figure := g.target(display)
	if display != nil {
		figure.setImage(nil)
	}
	if figure.addSeries(series) && !g.warnedOfDrop {
		g.warnedOfDrop = true
		g.say("a plot keeps %d series and %d points; its oldest series are dropped", MaxSeries, MaxPoints)
	}
	return figure, g.Changed(figure)
}

func (g *Gallery) target(display *Display) *Figure {
	if display != nil {
		g.current = display.figure()
		return g.current
	}
	switch {
	case g.tiled != nil:
		g.window, g.tiled = g.tiled.figure(), nil
	case !g.Hold || g.window == nil:
		g.window = g.newWindow().figure()
	}
	g.current = g.window
	return g.current
}

func (g *Gallery) newWindow() *Display {
	g.windows++
	return newDisplay(fmt.Sprintf("figure-%03d", g.windows))
}

// Subplot chooses a tile for the next drawing outside a form. It is in the last window if that is held, or has
// room there, and otherwise in a new one.
func (g *Gallery) Subplot(place Place) error {
	if err := place.check(); err != nil {
		return err
	}
	if g.tiled == nil && g.window != nil {
		g.tiled = g.window.display
	}
	if g.tiled == nil || !g.Hold && slices.ContainsFunc(g.tiled.Tiles, func(t Tile) bool { return t.overlaps(place) }) {
		g.tiled = g.newWindow()
	}
	return g.tiled.Subplot(place)
}

// Changed notes that a figure's file must be written, or written again. It fails if the folder
// cannot be made, or if making room for the figure meant writing others, and that failed.
func (g *Gallery) Changed(figure *Figure) error {
	if len(g.pending) == 0 && g.folder != "" && !g.Discard { // now, and not after a long run
		if err := g.makeFolder(); err != nil {
			return err
		}
	}
	display := figure.display
	if display.pending {
		g.forget(slices.Index(g.pending, display))
	}
	display.pending, display.charged = true, display.bytes()
	g.pending = append(g.pending, display)
	g.pendingBytes += display.charged
	// A few displays always stay, so that an animation of large frames is not written in each round.
	const keptAlways = 8
	for len(g.pending) > maxPendingDisplays || g.pendingBytes > maxPendingBytes && len(g.pending) > keptAlways {
		if err := g.writeOldest(); err != nil {
			return err
		}
	}
	return nil
}

// Flush writes every display that has changed. It is called when the program ends, however it ends.
func (g *Gallery) Flush() error {
	for len(g.pending) > 0 {
		if err := g.writeOldest(); err != nil {
			return err
		}
	}
	return nil
}

func (g *Gallery) forget(index int) {
	display := g.pending[index]
	display.pending = false
	g.pendingBytes -= display.charged
	g.pending = slices.Delete(g.pending, index, index+1)
}

func (g *Gallery) writeOldest() error {
	display := g.pending[0]
	if g.forget(0); g.Discard {
		return nil
	}
	if err := g.makeFolder(); err != nil {
		return err
	}
	picture, err := display.Render()
	if err != nil {
		return fmt.Errorf("cannot draw %s: %w", display.Name, err)
	}
	path := filepath.Join(g.folder, g.Prefix+display.Name+".png")
	if err = imagefile.Save(path, picture); err == nil && g.Announce {
		g.say("wrote %s", path)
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

// say writes a remark. One that cannot be written is no reason to lose the figures.
func (g *Gallery) say(format string, arguments ...any) {
	_, _ = fmt.Fprintf(g.messages, format+"\n", arguments...)
}
