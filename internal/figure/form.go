package figure

import (
	"fmt"
	"math"
)

// Form is a window of controls.
type Form struct {
	Title         string
	Width, Height int
	// X and Y place the top left corner on the screen, unless Centred is set.
	X, Y    int
	Centred bool
	Closed  bool
	// Root is the vertical layout that holds the controls.
	Root *Control

	name     string
	displays int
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
	Kind Kind
	// Label stands beside the control, and Text in it.
	Label, Text string
	// Value is a position within Limits, 0 or 1 for a checkbox, or an index into Items. SetValue keeps it so.
	Value  float64
	Limits Range
	Step   float64
	Items  []string
	Icon   *Image
	// Event is raised when the user clicks a button or changes any other control.
	Event    Event
	Children []*Control
	Display  *Display

	form *Form
}

// Event lists the functions that serve something that the user does.
type Event struct{ Handlers []Handler }

// Handler serves an event. It is given the row and column of a chosen pixel, and otherwise nothing.
type Handler func(point ...int) error

// Add appends a control to a layout.
func (c *Control) Add(child *Control) {
	child.form = c.form
	if child.Kind == DisplayArea {
		c.form.displays++
		child.Display = newDisplay(fmt.Sprintf("%s-display-%d", c.form.name, c.form.displays))
	}
	c.Children = append(c.Children, child)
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
