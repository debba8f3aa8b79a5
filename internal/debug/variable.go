package debug

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/inspect"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// shownItems is how many numbers of a row its text has.
const shownItems = 8

// Variable is a value of a paused program, or a part of one.
type Variable struct {
	Name string
	// Expression gives the value in the scope that it was found in.
	Expression string

	value value.Value
	// index has the leading indices, if this is only that part of an array or a cell array.
	index []int
	// members is set for a group of variables.
	members []Variable
}

// Scopes returns the groups of variables that a call sees. The first has its own, and no other is empty.
func (s *Stop) Scopes(call int) ([]Variable, error) {
	in, err := s.scope(call)
	if err != nil {
		return nil, err
	}
	groups := []Variable{{Name: "Locals", members: variablesOf(in.own, s.calls[call].isPartial)}}
	if in.globals != in.own {
		globals := slices.DeleteFunc(variablesOf(in.globals, false), func(v Variable) bool { return slotOf(in.own, v.Name) >= 0 })
		groups = append(groups, Variable{Name: "Globals", members: globals})
	}
	console := Variable{Name: "Console"}
	for _, name := range slices.Sorted(maps.Keys(in.console)) {
		console.members = append(console.members, Variable{Name: name, Expression: name, value: in.console[name]})
	}
	return slices.DeleteFunc(append(groups, console), func(g Variable) bool { return g.Name != "Locals" && len(g.members) == 0 }), nil
}

// variablesOf lists what a frame holds, but for the functions and types that have definitions of their own.
func variablesOf(frame *value.Frame, isPartial bool) []Variable {
	variables := []Variable{}
	if frame == nil {
		return variables
	}
	for _, b := range frame.Func.Locals {
		v := frame.Slots[b.Slot]
		if !v.IsDefined() && isPartial && b.Assigned {
			v = value.OfHost(interp.Forgotten{})
		}
		variable := Variable{Name: b.Name, Expression: b.Name, value: v}
		if v.IsDefined() && (!variable.IsDefinition() || b.Slot < len(frame.Func.Params)) {
			variables = append(variables, variable)
		}
	}
	return variables
}

// Value returns the whole value, which is the zero Value for a part of an array.
func (v Variable) Value() value.Value {
	if v.index != nil {
		return value.Value{}
	}
	return v.value
}

// IsDefinition reports whether the value is a type, or a function under its own name.
func (v Variable) IsDefinition() bool {
	return v.value.Kind() == value.TypeKind || v.value.Function() != nil && v.value.Function().FuncName() == v.Name
}

// Type names the variable's type, or is empty.
func (v Variable) Type() string {
	if whole := v.Value(); whole.IsDefined() && !isForgotten(whole) && whole.Kind() != value.TupleKind {
		return value.TypeOf(whole).String()
	}
	return ""
}

// Text shows the value on one short line.
func (v Variable) Text() string {
	shape := v.shape()
	switch {
	case !v.value.IsDefined():
		return ""
	case isForgotten(v.value):
		return "<optimised away>"
	case v.value.Kind() == value.TupleKind:
		return inspect.Summary(v.value)
	case v.value.Kind() == value.ArrayKind && (len(shape) == 1 || 0 < v.value.Len() && v.value.Len() <= 2*shownItems):
		var items []string
		for _, item := range v.Items(0, shownItems) {
			items = append(items, item.Text())
		}
		if shape[0] > shownItems {
			items = append(items, "… "+strconv.Itoa(shape[0])+" in all")
		}
		return "[" + strings.Join(items, ", ") + "]"
	case v.index != nil:
		return array.FormatShape(shape)
	}
	return inspect.Brief(v.value)
}

// Details shows the value in a few lines, with the range and corners of a large array.
func (v Variable) Details() string {
	if whole := v.Value(); whole.IsDefined() && !isForgotten(whole) {
		return inspect.Summary(whole)
	}
	return v.Text()
}

// shape returns the extents that are left to index. A vector has one, and what cannot be indexed none.
func (v Variable) shape() []int {
	if kind := v.value.Kind(); kind != value.ArrayKind && kind != value.CellKind {
		return nil
	}
	shape := v.value.Shape()
	if len(shape) == 2 && shape[0] == 1 {
		shape = shape[1:]
	}
	return shape[len(v.index):]
}

// Len returns how many Items it has.
func (v Variable) Len() int {
	if shape := v.shape(); shape != nil {
		return shape[0]
	}
	return 0
}

// Items returns some of the elements of an array or cell array, or of its rows.
func (v Variable) Items(first, count int) (items []Variable) {
	for i := max(first, 0); i < v.Len() && len(items) < count; i++ {
		items = append(items, v.item(i))
	}
	return items
}

func (v Variable) item(i int) Variable {
	item := Variable{Name: "[" + strconv.Itoa(i) + "]", value: v.value, index: append(slices.Clip(v.index), i)}
	offset, words := 0, []string{}
	for d, extent := range (Variable{value: v.value}).shape() {
		if d < len(item.index) {
			offset, words = offset*extent+item.index[d], append(words, strconv.Itoa(item.index[d]))
		} else {
			words = append(words, ":")
		}
	}
	whole := v.Expression
	if v.index != nil {
		whole = whole[:strings.LastIndexByte(whole, '[')]
	}
	if item.Expression = whole + "[" + strings.Join(words, ", ") + "]"; len(item.shape()) == 0 {
		item.value, item.index = v.value.Item(offset), nil
	}
	return item
}

// Fields returns the members of a group or an object.
func (v Variable) Fields() (fields []Variable) {
	add := func(name string, field value.Value) {
		fields = append(fields, Variable{Name: name, Expression: v.Expression + "." + name, value: field})
	}
	if object := v.value.Object(); object != nil {
		for i, name := range object.Names {
			add(name, object.Values[i])
		}
	} else if host := v.value.Host(); host != nil {
		for _, name := range host.FieldNames() {
			if field, ok := host.Field(name); ok && field.Kind() != value.FunctionKind {
				add(name, field)
			}
		}
	}
	return append(fields, v.members...)
}
