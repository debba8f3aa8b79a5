package figure

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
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

	folder string
	// isTemporary says that the user has not asked for a folder.
	isTemporary bool
	messages    io.Writer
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
	return &Gallery{Writing: context.Background(), folder: folder, isTemporary: folder == "", messages: messages}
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
		g.say("warning: a held plot keeps %d series and %d points; its oldest series are dropped", maxSeries, maxPoints)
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

// say writes a remark. One that cannot be written is no reason to lose the figures.
func (g *Gallery) say(format string, arguments ...any) {
	_, _ = fmt.Fprintf(g.messages, format+"\n", arguments...)
}
