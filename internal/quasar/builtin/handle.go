package builtin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/figure"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// handle is a figure, a form, a control or an event, as a program holds it.
type handle struct {
	class
	thread value.Thread

	// Those that the class works on are set.
	figure  *figure.Figure
	form    *figure.Form
	control *figure.Control
	event   *figure.Event
}

// class lists what a program can do with one type of handle.
type class struct {
	name    string
	fields  []field
	methods []row
}

// field is a property of a handle. It is read-only without set, which is given a value of its kind.
type field struct {
	name, kind string
	get        func(h *handle) value.Value
	set        func(h *handle, v value.Value) error
}

func (r row) name() string { return r.signature[:strings.IndexByte(r.signature, '(')] }

// TypeName implements value.Host.
func (h *handle) TypeName() string { return h.name }

// FieldNames implements value.Host.
func (h *handle) FieldNames() []string {
	var names []string
	for _, f := range h.fields {
		names = append(names, f.name)
	}
	for _, method := range h.methods {
		names = append(names, method.name())
	}
	return names
}

// Field implements value.Host.
func (h *handle) Field(name string) (value.Value, bool) {
	for _, f := range h.fields {
		if f.name == name {
			return f.get(h), true
		}
	}
	for _, method := range h.methods {
		if method.name() == name {
			return value.OfFunction(method.bind(h)), true
		}
	}
	return none, false
}

// SetField implements value.Host.
func (h *handle) SetField(name string, v value.Value) error {
	var settable []string
	for _, f := range h.fields {
		if f.set == nil {
			continue
		}
		if f.name != name {
			settable = append(settable, f.name)
			continue
		}
		if k := kindNamed(f.kind); !k.accepts(v) {
			return fmt.Errorf("the %s of a %s must be %s, but got %s", name, h.name, k.description, value.Describe(v))
		}
		if h.figure != nil {
			return GalleryOf(h.thread).Change(h.figure, func() error { return f.set(h, v) })
		}
		return GalleryOf(h.thread).Edit(func() error { return f.set(h, v) })
	}
	if len(settable) == 0 || slices.Contains(h.FieldNames(), name) {
		return fmt.Errorf("`%s` of a %s cannot be assigned", name, h.name)
	}
	return fmt.Errorf("a %s has no field `%s`; it has %s", h.name, name, strings.Join(settable, ", "))
}

// textField is a string that a program may read and assign.
func textField(name string, text func(h *handle) *string) field {
	return field{name, "string",
		func(h *handle) value.Value { return value.String(*text(h)) },
		func(h *handle, v value.Value) error {
			*text(h) = v.Text()
			return nil
		}}
}

func eventField(name string, event func(h *handle) *figure.Event) field {
	return field{name: name, get: func(h *handle) value.Value {
		return value.OfHost(&handle{class: eventClass(), thread: h.thread, event: event(h)})
	}}
}

func eventClass() class {
	return class{name: "qevent", methods: []row{
		{"add(handler: function)", addHandler, "Registers a function. Without a screen no event is ever raised."},
	}}
}

func addHandler(c call) (value.Value, error) {
	t, handler := c.Thread, c.args[0]
	GalleryOf(t).Listen(c.self.event, func(point ...int) error {
		var args []value.Value
		if point != nil {
			position, err := value.IntVector(point...)
			if err != nil {
				return err
			}
			args = append(args, position)
		}
		_, err := t.Call(handler, args...)
		return err
	})
	return none, nil
}
