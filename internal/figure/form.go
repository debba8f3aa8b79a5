package figure

import (
	"fmt"
	"math"
)

// iconSide is the most pixels along a side of a button's icon, on a dense screen.
const iconSide = 64

// Form is a window of controls. Change it, and them, inside Gallery.Edit.
type Form struct {
	Title         string
	Width, Height int
	// X and Y place the top left corner on the screen, unless Centred is set.
	X, Y    int
	Centred bool
	// Root is the vertical layout that holds the controls.
	Root *Control

	window   *Window
	controls map[string]*Control
	displays []*Display
}

// Kind tells controls apart.
type Kind string

// The kinds of control.
const (
	Heading          Kind = "heading"
	Label            Kind = "label"
	Button           Kind = "button"
	Checkbox         Kind = "checkbox"
	Slider           Kind = "slider"
	SpinButton       Kind = "spinbutton"
	ComboBox         Kind = "combobox"
	TextBox          Kind = "textbox"
	DisplayArea      Kind = "display"
	HorizontalLayout Kind = "horizontallayout"
	VerticalLayout   Kind = "verticallayout"
)

// Control is a part of a form. Each kind uses the fields that make sense for it.
type Control struct {
	// ID names the control to viewers.
	ID   string
	Kind Kind
	// Label stands beside the control, and Text in it.
	Label, Text string
	// Value is a position within Limits, 0 or 1 for a checkbox, or an index into Items. SetValue keeps it so.
	Value  float64
	Limits Range
	Step   float64
	Items  []string
	// Icon is a button's image, and IconFile that as a small PNG file. SetIcon sets both.
	Icon     *Image
	IconFile []byte
	// Stamp is that of the latest Input that the program has taken.
	Stamp float64
	// Event is raised when the user clicks a button or changes any other control.
	Event    Event
	Children []*Control
	Display  *Display

	form *Form
}

// Add appends a control to a layout.
func (c *Control) Add(child *Control) {
	form := c.form
	child.form, child.ID = form, fmt.Sprintf("%s#%d", form.window.Name, len(form.controls))
	form.controls[child.ID] = child
	if child.Kind == DisplayArea {
		child.Display = newDisplay(fmt.Sprintf("%s-display-%d", form.window.Name, len(form.displays)+1), form.window)
		form.displays = append(form.displays, child.Display)
	}
	c.Children = append(c.Children, child)
}

// SetIcon gives a button an image.
func (c *Control) SetIcon(icon *Image) { c.Icon, c.IconFile = icon, icon.Thumbnail(iconSide) }

// accept takes over what a user has done, and reports whether that is an event.
func (c *Control) accept(input Input) bool {
	c.Stamp = input.Stamp
	switch c.Kind {
	case Button:
		return true
	case TextBox:
		c.Text = input.Text
		return true
	case Checkbox, Slider, SpinButton, ComboBox:
		return c.SetValue(input.Value) == nil
	default:
		return false
	}
}

// SetValue moves a control from code, which raises no event. A slider or spin button stops at its limits.
func (c *Control) SetValue(value float64) error {
	switch {
	case math.IsNaN(value):
		return fmt.Errorf("the value of a %s cannot be NaN", c.Kind)
	case c.Kind == Checkbox:
		c.Value = 0
		if value != 0 {
			c.Value = 1
		}
	case c.Kind == ComboBox:
		if value < 0 || value >= float64(len(c.Items)) {
			return fmt.Errorf("item %g is outside 0..%d", value, len(c.Items)-1)
		}
		c.Value, c.Text = math.Trunc(value), c.Items[int(value)]
	default:
		c.Value = max(c.Limits.Low, min(c.Limits.High, value))
	}
	return nil
}
