package builtin

import (
	"fmt"
	"math"
	"strings"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// none is the result of a function without outputs, or of one that fails.
var none value.Value

// kind is what a parameter accepts.
type kind struct {
	description string
	accepts     func(value.Value) bool
}

func kindNamed(name string) kind {
	is := func(k value.Kind) func(value.Value) bool { return func(v value.Value) bool { return v.Kind() == k } }
	switch name {
	case "":
		return kind{"a value", value.Value.IsDefined}
	case "number":
		return kind{"a real number", func(v value.Value) bool { return isReal(v) && v.Len() == 1 }}
	case "reals":
		return kind{"a real number or array", isReal}
	case "numbers":
		return kind{"a number or a numeric array", isNumeric}
	case "string":
		return kind{"a string", value.Value.IsString}
	case "cell":
		return kind{"a cell array", is(value.CellKind)}
	case "type":
		return kind{"a type", is(value.TypeKind)}
	case "function":
		return kind{"a function", is(value.FunctionKind)}
	case "figure":
		return kind{"a figure", func(v value.Value) bool { h, ok := v.Host().(*handle); return ok && h.figure != nil }}
	default:
		panic("builtin: unknown kind of parameter " + name)
	}
}

// elemOf returns the type of a number or of a numeric array's elements, and otherwise 0.
func elemOf(v value.Value) array.Elem {
	if a := v.Array(); a != nil {
		return a.Elem()
	}
	return v.Elem()
}

func isNumeric(v value.Value) bool { return elemOf(v) != 0 }
func isReal(v value.Value) bool    { return isNumeric(v) && !elemOf(v).IsComplex() }

type parameter struct {
	name string
	kind
}

// parseSignature reads "name(a, b: kind, c?, ...rest: kind)". A question mark makes a parameter
// optional, and dots let the last one take any number of arguments.
func parseSignature(signature string) (*value.Builtin, []parameter) {
	name, list, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	function := &value.Builtin{Name: name}
	if list == "" {
		return function, nil
	}
	var parameters []parameter
	for text := range strings.SplitSeq(list, ", ") {
		name, kindName, _ := strings.Cut(text, ": ")
		parameters = append(parameters, parameter{strings.Trim(name, ".?"), kindNamed(kindName)})
		function.MaxArgs++
		if strings.HasPrefix(name, "...") {
			function.MaxArgs = value.Variadic
		} else if !strings.HasSuffix(name, "?") {
			function.MinArgs++
		}
	}
	return function, parameters
}

// bind makes a row callable. self is the object that a method belongs to.
func (r row) bind(self *handle) *value.Builtin {
	function, parameters := parseSignature(r.signature)
	function.Call = func(t value.Thread, args []value.Value) (value.Value, error) {
		for i, arg := range args {
			if p := &parameters[min(i, len(parameters)-1)]; !p.accepts(arg) {
				return call{name: function.Name}.fail("`%s` must be %s, but got %s", p.name, p.description, value.Describe(arg))
			}
		}
		return r.run(call{t, function.Name, self, args})
	}
	return function
}

// call is one use of a function. Its arguments are of the kinds that the signature names.
type call struct {
	value.Thread
	name string
	self *handle
	args []value.Value
}

// errorf returns an error that starts with the function's name, unless only the library knows that.
func (c call) errorf(format string, arguments ...any) error {
	if strings.HasPrefix(c.name, "__") {
		return fmt.Errorf(format, arguments...)
	}
	return fmt.Errorf("%s: %w", c.name, fmt.Errorf(format, arguments...))
}

func (c call) fail(format string, arguments ...any) (value.Value, error) {
	return none, c.errorf(format, arguments...)
}

// done ends a function without outputs.
func (c call) done(err error) (value.Value, error) {
	if err != nil {
		return c.fail("%w", err)
	}
	return none, nil
}

// warn writes to standard error. A warning that cannot be written does not fail the program.
func (c call) warn(format string, arguments ...any) {
	_, _ = fmt.Fprintf(c.Stderr(), "%s: warning: %s\n", c.CallSite(), fmt.Sprintf(format, arguments...))
}

// warned holds the warnings that a run has given once.
type warned struct{ at map[warning]bool }

type warning struct {
	place  source.Span
	format string
}

// warnOnce is warn for a call that a loop may repeat.
func (c call) warnOnce(format string, arguments ...any) {
	given := stateOf(c.Thread, func() *warned { return &warned{map[warning]bool{}} })
	if w := (warning{c.CallSite(), format}); !given.at[w] {
		given.at[w] = true
		c.warn(format, arguments...)
	}
}

func (c call) has(i int) bool    { return i < len(c.args) }
func (c call) text(i int) string { return c.args[i].Text() }

func (c call) number(i int) float64 { return numberOf(c.args[i]) }
func (c call) integer(i int) int    { return truncate(c.number(i)) }

// array returns a numeric argument, a number as a 1x1 array.
func (c call) array(i int) *array.Array { return arrayOf(c.args[i]) }

func (c call) scalar(x float64) value.Value { return value.Scalar(c.Scalar(), x) }

func numberOf(v value.Value) float64 {
	n, _ := v.AsNumber()
	return n.Float()
}

// truncate saturates at the limits of int, and takes NaN as the lower one so that range checks refuse it.
func truncate(x float64) int {
	if x >= math.MinInt32 {
		return int(min(x, math.MaxInt32))
	}
	return math.MinInt32
}

func arrayOf(v value.Value) *array.Array {
	if a := v.Array(); a != nil {
		return a
	}
	a, err := value.NewArray(v.Elem(), 1)
	if err != nil {
		panic(err) // a small array is never refused
	}
	value.SetAt(a, 0, v)
	return a
}

// arrayResult passes on what a function that makes an array returned.
func arrayResult(a *array.Array, err error) (value.Value, error) {
	if err != nil {
		return none, err
	}
	return value.OfArray(a), nil
}

// floatsOf returns a copy of the elements of a real array.
func floatsOf(a *array.Array) ([]float64, error) {
	wide, err := array.New(array.Float64, a.Len())
	if err != nil {
		return nil, err
	}
	floats := array.Overwrite[float64](wide)
	a.CopyReals(floats, 0)
	return floats, nil
}

// integersOf returns the truncated elements of a real array.
func integersOf(a *array.Array) ([]int, error) {
	floats, err := floatsOf(a)
	integers := make([]int, len(floats))
	for i, x := range floats {
		integers[i] = truncate(x)
	}
	return integers, err
}

// withRoom is slices.Grow for a list whose length a program decides, and which so may not fit in the memory.
func withRoom[T any](list []T, more int) ([]T, error) {
	if len(list)+more <= cap(list) {
		return list, nil
	}
	capacity := 2*len(list) + more
	if err := array.Reserve(capacity * int(unsafe.Sizeof(list[0]))); err != nil {
		return nil, err
	}
	return append(make([]T, 0, capacity), list...), nil
}
