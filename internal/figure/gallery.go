package figure

import (
	"cmp"
	"context"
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

// Gallery is the figures and forms of one run of a program.
type Gallery struct {
	// Hold makes drawings go to the last window instead of a new one.
	Hold bool
	// Discard drops figures instead of writing them.
	Discard bool
	// Announce names each file on the messages as it is written.
	Announce bool
	// Prefix starts the names of the files.
	Prefix string
	// Writing is the context that they are written in.
	Writing context.Context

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

	screen *Screen // or nil
	pacer  pacer
	// listening says that the program has added a handler.
	listening bool
	// nesting counts the handlers that are running, and sliding says that a slider's is among them.
	nesting int
	sliding bool
}

// NewGallery returns a gallery that writes to folder. If that is empty, the first file goes to a new
// temporary folder, which is named on messages.
func NewGallery(folder string, messages io.Writer) *Gallery {
	return &Gallery{Writing: context.Background(), folder: folder, messages: messages}
}

// ShowOn gives a new gallery a screen, whose Linger then takes the place of Flush.
func (g *Gallery) ShowOn(screen *Screen) { g.screen, screen.gallery = screen, g }

// NewForm opens an empty form.
func (g *Gallery) NewForm(title string) *Form {
	g.forms++
	form := &Form{Title: title, Width: 800, Height: 600, controls: map[string]*Control{}}
	form.window = &Window{Name: fmt.Sprintf("form-%d", g.forms), Form: form}
	form.Root = &Control{Kind: VerticalLayout, form: form}
	g.screen.list(form.window)
	return form
}

// SetOpen closes a form, or opens it again.
func (g *Gallery) SetOpen(form *Form, open bool) {
	switch {
	case g.screen == nil:
	case open:
		g.screen.edit(func() { form.window.closed = false })
		g.screen.list(form.window)
	default:
		g.screen.Close(form.window.Name)
	}
}

// IsOpen reports whether a form is on a screen.
func (g *Gallery) IsOpen(form *Form) bool { return g.screen.isOpen(form.window) }

// Edit makes a change to a form, a control or the links of figures.
func (g *Gallery) Edit(change func() error) (err error) {
	g.screen.edit(func() { err = change() })
	return err
}

// Current returns the figure that was drawn last, or nil.
func (g *Gallery) Current() *Figure { return g.current }

// Replaced returns the image that Show would replace, or nil.
func (g *Gallery) Replaced(display *Display) *Image {
	var figure *Figure
	if display = cmp.Or(display, g.tiled); display != nil {
		figure = display.chosen()
	} else if g.Hold {
		figure = g.window
	}
	if figure == nil {
		return nil
	}
	return figure.Image
}

// Show draws an image in a display, or in a window if display is nil.
func (g *Gallery) Show(display *Display, image *Image) (figure *Figure, err error) {
	g.screen.edit(func() {
		if figure = g.target(display); figure.Image != image || figure.updates != image.updates || figure.Series != nil {
			figure.setImage(image)
			figure.updates = image.updates
			figure.changed.fire()
		}
	})
	return figure, g.changed(figure)
}

// Plot draws series in a display, replacing its content, or in a window if display is nil.
func (g *Gallery) Plot(display *Display, series ...Series) (figure *Figure, err error) {
	var dropped bool
	g.screen.edit(func() {
		if figure = g.target(display); display != nil {
			figure.setImage(nil)
		}
		dropped = figure.addSeries(series)
		figure.changed.fire()
	})
	if dropped && !g.warnedOfDrop {
		g.warnedOfDrop = true
		g.say("a plot keeps %d series and %d points; its oldest series are dropped", MaxSeries, MaxPoints)
	}
	return figure, g.changed(figure)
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
	return newDisplay(fmt.Sprintf("figure-%03d", g.windows), nil)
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

// Change makes a change to the labels or limits of a figure.
func (g *Gallery) Change(figure *Figure, change func() error) error {
	err := g.Edit(func() error {
		if figure.Image == nil { // the pixels of an image depend on neither
			figure.changed.fire()
		}
		return change()
	})
	if err != nil {
		return err
	}
	return g.changed(figure)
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
		g.screen.locked(func() { display.departures = g.screen.departures })
	}
	if display.pending {
		g.forget(slices.Index(g.pending, display))
	}
	display.pending, display.charged = true, display.bytes()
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
func (g *Gallery) Flush() error {
	for len(g.pending) > 0 {
		if err := g.writeOldest(); err != nil {
			return err
		}
	}
	return nil
}

// flushUnseen is Flush for the displays that no viewer has had in their final state.
func (g *Gallery) flushUnseen() error {
	g.screen.locked(func() {
		for i, display := range slices.Backward(g.pending) {
			if g.screen.viewers > 0 || display.departures < g.screen.departures {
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
	return g.writeOldest()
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
	path := filepath.Join(g.folder, g.Prefix+display.Name+".png")
	err := imagefile.Save(g.Writing, path, display.Render())
	if err == nil && g.Announce {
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
