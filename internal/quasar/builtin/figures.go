package builtin

import (
	"context"
	"image"
	"image/draw"
	"time"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func figureRows() []row {
	return append(drawingRows(),
		row{"subplot(rows: number, columns: number, index: number)", subplot, "Puts the next drawing in a tile of a grid, counted from 0. A tile that is taken opens a new window, unless hold is on."},
		row{"title(text, ...more)", label(setTitle), "Sets the title of the most recent figure. Several values are joined, as by print."},
		row{"xlabel(text, ...more)", label(setXLabel), "Labels the horizontal axis."},
		row{"ylabel(text, ...more)", label(setYLabel), "Labels the vertical axis."},
		row{"legend(...names)", label(setLegend), "Names the series of a plot, in order. The names may come in one cell vector."},
		row{"xlim(limits: reals)", label(setXLimits), "Fixes the horizontal axis to [low, high]."},
		row{"ylim(limits: reals)", label(setYLimits), "Fixes the vertical axis to [low, high]."},
		row{"savefig(path: string)", savefig, "Saves the window of the most recent figure, with all its subplots, as a PNG or SVG file."},
		row{"hold(state: string)", hold, `With "on", later plots join the current figure, over any image with x as the column and y as the row, and images replace its content; "off" ends that. Returns whether the current figure's window is open, so 0 without a screen.`},
		row{"sync_framerate(fps: number)", syncFramerate, "Makes later drawings wait, so that each figure changes at most this often in a second; 0 ends that. Without a screen nothing waits."},
		row{"form(title?: string)", newForm, "A new window of controls: a qform."},
	)
}

// drawingRows are functions, and also methods of a display.
func drawingRows() []row {
	return []row{
		{"imshow(img: reals, range?: reals)", imshow, "Shows a mat as grey, a cube with 3 or 4 channels as RGB and any other as a volume, and returns the qplot. The range is [0, 255] by default; [] means least to greatest, which is also the default, once a 16-bit image has been read, for one that reaches 512 or is mostly above 255."},
		{"hdr_imshow(img: reals, range?: reals)", imshow, "Shows linear light through the sRGB curve, by default from least to greatest."},
		{"plot(data, ...more)", plot(figure.Style{Line: "-"}), `Draws lines from y or x, y, each optionally followed by a style such as "r--o". A mat gives a line for each row. Returns the qplot.`},
		{"scatter(data, ...more)", plot(figure.Style{Marker: '.'}), "Draws points, from the same arguments as plot."},
	}
}

func figureClass() class {
	return class{"qplot",
		[]field{
			textField("title", func(h *handle) *string { return &h.figure.Title }),
			textField("xlabel", func(h *handle) *string { return &h.figure.XLabel }),
			textField("ylabel", func(h *handle) *string { return &h.figure.YLabel }),
			eventField("onSelectPoint", func(h *handle) *figure.Event { return &h.figure.OnSelectPoint }),
		},
		[]row{
			{"connect(other: figure)", connect, "Links the zoom and pan of two figures."},
			{"rasterize()", rasterize, "The rendered figure as an RGB cube[uint8], bottom row first."},
		}}
}

// GalleryOf returns the run's figures. Without a screen they are written when it ends.
func GalleryOf(t value.Thread) *figure.Gallery {
	return stateOf(t, func() *figure.Gallery {
		options := optionsOf(t)
		gallery := figure.NewGallery(options.Figures, t.Stderr())
		gallery.Writing = context.WithoutCancel(t.Context()) // they are saved after Ctrl-C too
		if gallery.Discard = options.DiscardFigures; options.Screen != nil {
			gallery.ShowOn(options.Screen)
		} else {
			t.AtExit(gallery.Flush)
		}
		return gallery
	})
}

// EventLoop returns the function to call once a program with a screen has ended. It serves the events of the windows that remain.
func EventLoop() value.Value {
	return value.OfFunction(row{signature: "events()", run: func(c call) (value.Value, error) {
		return none, GalleryOf(c.Thread).ServeToTheEnd(c.Context())
	}}.bind(nil))
}

// display returns where a drawing goes: nil for a window.
func (c call) display() *figure.Display {
	if c.self == nil {
		return nil
	}
	return c.self.control.Display
}

// figureResult ends a drawing. Events are served there, so that a loop which only draws can be steered.
func (c call) figureResult(f *figure.Figure, err error) (value.Value, error) {
	if err != nil {
		return none, err
	}
	return value.OfHost(&handle{class: figureClass(), thread: c.Thread, figure: f}), GalleryOf(c.Thread).ServeAfterDrawing()
}

func (c call) rangeAt(i int) (low, high float64, err error) {
	ends := c.args[i]
	if ends.Len() != 2 {
		return 0, 0, c.errorf("a range is [low, high], but got %s", value.Describe(ends))
	}
	return ends.Item(0).Float(), ends.Item(1).Float(), nil
}

func imshow(c call) (value.Value, error) {
	linear := c.name == "hdr_imshow"
	var shown *figure.Range
	if c.has(1) && c.args[1].Len() > 0 {
		low, high, err := c.rangeAt(1)
		if err != nil {
			return none, err
		}
		shown = &figure.Range{Low: low, High: high}
	} else if !c.has(1) && !linear && !c.wouldBeWhite(c.array(0)) {
		shown = &figure.Range{High: 255}
	}
	gallery := GalleryOf(c.Thread)
	if err := gallery.Pace(c.Context(), c.display()); err != nil {
		return none, err
	}
	snapshot, err := gallery.Replaced(c.display()).Update(c.array(0), shown, linear)
	if err != nil {
		return c.fail("%w", err)
	}
	return c.figureResult(gallery.Show(c.display(), snapshot))
}

func plot(usual figure.Style) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		var series []figure.Series
		for rest := c.args; len(rest) > 0; {
			if !isReal(rest[0]) {
				return c.fail("the data must be real numbers, but got %s", value.Describe(rest[0]))
			}
			var x *array.Array
			if len(rest) > 1 && isReal(rest[1]) {
				x, rest = arrayOf(rest[0]), rest[1:]
			}
			y, style := arrayOf(rest[0]), usual
			if rest = rest[1:]; len(rest) > 0 && rest[0].Kind() == value.StringKind {
				var err error
				if style, err = figure.ParseStyle(rest[0].Text(), usual); err != nil {
					return c.fail("%w", err)
				}
				rest = rest[1:]
			}
			more, err := c.seriesOf(x, y, style)
			if err != nil {
				return none, err
			}
			series = append(series, more...)
		}
		gallery := GalleryOf(c.Thread)
		if overImage := c.display() == nil && gallery.Replaced(nil) != nil; !overImage {
			if err := gallery.Pace(c.Context(), c.display()); err != nil {
				return none, err
			}
		}
		return c.figureResult(gallery.Plot(c.display(), series...))
	}
}

// seriesOf makes a series of each row of y. x is nil, or as long as a row, or as long as all of y.
func (c call) seriesOf(x, y *array.Array, style figure.Style) ([]figure.Series, error) {
	ys, err := floatsOf(y)
	if err != nil {
		return nil, err
	}
	length := y.Extent(1)
	if length == 1 || len(y.Shape()) > 2 || x != nil && x.Len() == y.Len() {
		length = y.Len()
	}
	var xs []float64
	if x != nil {
		if xs, err = floatsOf(x); err != nil {
			return nil, err
		} else if len(xs) != length {
			return nil, c.errorf("x has %d values, but y has %d", len(xs), length)
		}
	}
	var series []figure.Series
	for ; len(ys) > 0; ys = ys[length:] {
		series = append(series, figure.NewSeries(xs, ys[:length], style))
	}
	return series, nil
}

// label makes a function that changes the most recent figure.
func label(change func(c call, f *figure.Figure) error) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		gallery := GalleryOf(c.Thread)
		current := gallery.Current()
		if current == nil {
			c.warnOnce("%s does nothing before the first figure", c.name)
			return none, nil
		}
		return none, gallery.Change(current, func() error { return change(c, current) })
	}
}

func setTitle(c call, f *figure.Figure) error  { f.Title = join(c.args); return nil }
func setXLabel(c call, f *figure.Figure) error { f.XLabel = join(c.args); return nil }
func setYLabel(c call, f *figure.Figure) error { f.YLabel = join(c.args); return nil }

func setLegend(c call, f *figure.Figure) error {
	names := c.args
	if len(names) == 1 && names[0].Cell() != nil {
		names = names[0].Cell().Items
	}
	f.Legend = textsOf(names)
	return nil
}

func textsOf(values []value.Value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = value.Format(v)
	}
	return texts
}

func setXLimits(c call, f *figure.Figure) error { return c.setLimits(&f.XLimits) }
func setYLimits(c call, f *figure.Figure) error { return c.setLimits(&f.YLimits) }

func (c call) setLimits(axis **figure.Range) error {
	low, high, err := c.rangeAt(0)
	if err != nil {
		return err
	}
	if *axis, err = figure.NewLimits(low, high); err != nil {
		return c.errorf("%w", err)
	}
	return nil
}

func savefig(c call) (value.Value, error) {
	gallery := GalleryOf(c.Thread)
	if gallery.Current() == nil {
		return c.fail("there is no figure yet; call imshow or plot first")
	}
	return none, gallery.Save(c.Context(), gallery.Current(), outputPath(c.text(0)))
}

func hold(c call) (value.Value, error) {
	if c.text(0) != "on" && c.text(0) != "off" {
		return c.fail(`the state is "on" or "off", not %q`, c.text(0))
	}
	gallery := GalleryOf(c.Thread)
	gallery.Hold = c.text(0) == "on"
	err := gallery.ServeAfterDrawing()
	return value.Bool(gallery.IsShowing()), err
}

func syncFramerate(c call) (value.Value, error) {
	var period time.Duration
	if fps := c.number(0); fps > 0 {
		period = durationOf(1000 / fps)
	}
	GalleryOf(c.Thread).SetFramePeriod(period)
	return none, nil
}

func connect(c call) (value.Value, error) {
	return none, GalleryOf(c.Thread).Edit(func() error {
		c.self.figure.Connect(c.args[0].Host().(*handle).figure)
		return nil
	})
}

func rasterize(c call) (value.Value, error) {
	picture := c.self.figure.Render()
	rgba := image.NewRGBA(picture.Bounds())
	draw.Draw(rgba, rgba.Rect, picture, rgba.Rect.Min, draw.Src)
	result, err := value.NewArray(array.Uint8, rgba.Rect.Dy(), rgba.Rect.Dx(), 3)
	if err != nil {
		return none, err
	}
	out := array.Overwrite[uint8](result)[:0]
	for y := rgba.Rect.Dy() - 1; y >= 0; y-- {
		for x := range rgba.Rect.Dx() {
			out = append(out, rgba.Pix[y*rgba.Stride+4*x:][:3]...)
		}
	}
	return value.OfArray(result), nil
}
