package builtin

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func newForm(c call) (value.Value, error) {
	form := GalleryOf(c.Thread).NewForm(join(c.args))
	return value.OfHost(&handle{class: formClass(), thread: c.Thread, form: form, control: form.Root}), nil
}

func formClass() class {
	return class{"qform",
		[]field{
			textField("title", func(h *handle) *string { return &h.form.Title }),
			pixelsField("width", func(h *handle) *int { return &h.form.Width }),
			pixelsField("height", func(h *handle) *int { return &h.form.Height }),
		},
		append([]row{
			{"move(x: number, y: number)", changeForm(func(c call, f *figure.Form) { f.X, f.Y, f.Centred = c.integer(0), c.integer(1), false }), "Places the window, as far as the page has room to spare."},
			{"center()", changeForm(func(_ call, f *figure.Form) { f.Centred = true }), "Centres the window."},
			{"show()", setOpen(true), "Opens the window. A new form is open already."},
			{"close()", setOpen(false), "Closes the window."},
			{"wait()", wait, "Serves events until the window closes. Without a screen it returns at once."},
			{"closed()", closed, "Serves any events, and says whether the window is closed, so 1 without a screen."},
		}, layoutRows()...)}
}

func changeForm(change func(call, *figure.Form)) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		return none, GalleryOf(c.Thread).Edit(func() error {
			change(c, c.self.form)
			return nil
		})
	}
}

func setOpen(open bool) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		GalleryOf(c.Thread).SetOpen(c.self.form, open)
		return none, nil
	}
}

func wait(c call) (value.Value, error) {
	return none, GalleryOf(c.Thread).Wait(c.Context(), c.self.form)
}

func closed(c call) (value.Value, error) {
	gallery := GalleryOf(c.Thread)
	err := gallery.Serve()
	return value.Bool(!gallery.IsOpen(c.self.form)), err
}

func pixelsField(name string, pixels func(h *handle) *int) field {
	return field{name, "number",
		func(h *handle) value.Value { return value.Int(*pixels(h)) },
		func(h *handle, v value.Value) error {
			*pixels(h) = max(0, truncate(numberOf(v)))
			return nil
		}}
}

// layoutRows are the methods that a form shares with its layouts.
func layoutRows() []row {
	return []row{
		{"add_heading(text: string)", add(figure.Heading, withText), "A section title."},
		{"add_label(text: string)", add(figure.Label, withText), "A line of text."},
		{"add_button(text: string)", add(figure.Button, withText), "A button."},
		{"add_textbox(label: string, text?: string)", add(figure.TextBox, withLabelAndText), "A line of text to edit."},
		{"add_checkbox(label: string, checked?: number)", add(figure.Checkbox, withTick), "A box whose value is 1 or 0."},
		{"add_slider(label: string, value: number, min: number, max: number)", add(figure.Slider, withLimits), "A slider. Its value stays within the limits."},
		{"add_spinbutton(label: string, value: number, min: number, max: number, step?: number)", add(figure.SpinButton, withLimits), "A number with buttons that step it."},
		{"add_combobox(label: string, items: cell, selected?: number)", add(figure.ComboBox, withItems), "A choice of strings. Its value is the index, and its text the string."},
		{"add_display()", add(figure.DisplayArea, nil), "An area for images and plots."},
		{"add_horizontallayout()", add(figure.HorizontalLayout, nil), "A row of controls, with the add_ methods of a form."},
		{"add_verticallayout()", add(figure.VerticalLayout, nil), "A column of controls, with the add_ methods of a form."},
	}
}

func add(kind figure.Kind, setUp func(call, *figure.Control) error) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		control := &figure.Control{Kind: kind}
		if setUp != nil {
			if err := setUp(c, control); err != nil {
				return c.fail("%w", err)
			}
		}
		return value.OfHost(&handle{class: controlClass(kind), thread: c.Thread, control: control}), GalleryOf(c.Thread).Edit(func() error {
			c.self.control.Add(control)
			return nil
		})
	}
}

// numberOr returns an optional argument.
func (c call) numberOr(i int, otherwise float64) float64 {
	if c.has(i) {
		return c.number(i)
	}
	return otherwise
}

func withText(c call, control *figure.Control) error {
	control.Text = c.text(0)
	return nil
}

func withLabelAndText(c call, control *figure.Control) error {
	control.Label, control.Text = c.text(0), join(c.args[1:])
	return nil
}

func withTick(c call, control *figure.Control) error {
	control.Label = c.text(0)
	return control.SetValue(c.numberOr(1, 0))
}

func withLimits(c call, control *figure.Control) error {
	low, high := c.number(2), c.number(3)
	if !(low <= high) {
		return fmt.Errorf("the limits %s and %s are not ascending; the initial value comes before them", c.args[2], c.args[3])
	}
	control.Label, control.Limits, control.Step = c.text(0), figure.Range{Low: low, High: high}, c.numberOr(4, 1)
	return control.SetValue(c.number(1))
}

func withItems(c call, control *figure.Control) error {
	control.Label, control.Items = c.text(0), textsOf(c.args[1].Cell().Items)
	return control.SetValue(c.numberOr(2, 0))
}

func controlClass(kind figure.Kind) class {
	text := func(h *handle) *string { return &h.control.Text }
	event := func(h *handle) *figure.Event { return &h.control.Event }
	onChange := eventField("onchange", event)
	c := class{name: "q" + string(kind)}
	switch kind {
	case figure.HorizontalLayout, figure.VerticalLayout:
		c.methods = layoutRows()
	case figure.DisplayArea:
		c.methods = append(drawingRows(),
			row{"subplot(rows: number, columns: number, index: number)", subplot, "Chooses the tile for later drawings, counted from 0."})
	case figure.Button:
		c.fields = []field{textField("text", text), {"icon", "reals", icon, setIcon}, eventField("onclick", event)}
	case figure.Heading, figure.Label, figure.TextBox:
		c.fields = []field{textField("text", text), textField("value", text), onChange}
	case figure.ComboBox:
		c.fields = []field{{"value", "number", controlValue, setControlValue}, {"text", "string", choice, setChoice}, onChange}
	case figure.Checkbox, figure.Slider, figure.SpinButton:
		c.fields = []field{{"value", "number", controlValue, setControlValue}, onChange}
	}
	return c
}

func controlValue(h *handle) value.Value {
	if kind := h.control.Kind; kind == figure.Checkbox || kind == figure.ComboBox {
		return value.Int(int(h.control.Value))
	}
	return value.Scalar(h.thread.Scalar(), h.control.Value)
}

func setControlValue(h *handle, v value.Value) error { return h.control.SetValue(numberOf(v)) }

func choice(h *handle) value.Value { return value.String(h.control.Text) }

func setChoice(h *handle, v value.Value) error {
	index := slices.Index(h.control.Items, v.Text())
	if index < 0 {
		return fmt.Errorf("%q is not one of the items %q", v.Text(), h.control.Items)
	}
	return h.control.SetValue(float64(index))
}

func icon(h *handle) value.Value {
	if h.control.Icon == nil {
		return value.Null
	}
	return value.OfArray(h.control.Icon.Pixels)
}

func setIcon(h *handle, v value.Value) error {
	image, err := figure.NewImage(arrayOf(v), &figure.Range{High: 255})
	if err == nil {
		h.control.SetIcon(image)
	}
	return err
}

func subplot(c call) (value.Value, error) {
	place := figure.Place{Rows: c.integer(0), Columns: c.integer(1), Index: c.integer(2)}
	if c.self == nil {
		return c.done(GalleryOf(c.Thread).Subplot(place))
	}
	return c.done(c.display().Subplot(place))
}
