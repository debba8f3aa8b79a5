package blazar

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Results are the outputs of a call. Each is an int, uint32, int64, uint64, float32, float64, complex64, complex128,
// string or nil; an Array, over the program's own memory; a []any, for a cell array; or else a Handle.
type Results []any

// Handle is an object, function or type of a program. It may be passed to later calls of the same instance.
type Handle struct{ value value.Value }

// String returns the text that print shows.
func (h Handle) String() string { return value.Format(h.value) }

// Field returns a field of an object, in the form of a result.
func (h Handle) Field(name string) (_ any, err error) {
	defer array.CatchLost(&err)
	if object := h.value.Object(); object != nil {
		if v, found := object.Get(name); found {
			return resultOf(v, 0)
		}
	}
	return nil, fmt.Errorf("%s has no field `%s`", value.Describe(h.value), name)
}

func resultsOf(v value.Value) (Results, error) {
	if !v.IsDefined() {
		return nil, nil
	}
	if v.Kind() == value.TupleKind {
		return listOf(v.Results(), 0)
	}
	return listOf([]value.Value{v}, 0)
}

func listOf(values []value.Value, depth int) (_ []any, err error) {
	list := make([]any, len(values))
	for i, v := range values {
		if list[i], err = resultOf(v, depth+1); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func resultOf(v value.Value, depth int) (any, error) {
	switch v.Kind() {
	case value.NumberKind:
		return numberOf(v), nil
	case value.StringKind:
		return v.Text(), nil
	case value.NullKind, value.Undefined:
		return nil, nil
	case value.ArrayKind:
		return arrayMakers[v.Array().Elem()](v.Array()), nil
	case value.CellKind:
		if depth > value.MaxDepth {
			return nil, value.ErrTooDeep
		}
		return listOf(v.Cell().Items, depth)
	default:
		return Handle{v}, nil
	}
}

func numberOf(v value.Value) any {
	switch v.Elem() {
	case array.Uint32:
		return uint32(v.Int())
	case array.Int64:
		return int64(v.Int())
	case array.Uint64:
		return uint64(v.Int())
	case array.Float32:
		return float32(v.Float())
	case array.Float64:
		return v.Float()
	case array.Complex64:
		return complex64(v.Complex())
	case array.Complex128:
		return v.Complex()
	default:
		return v.Int()
	}
}

var arrayMakers = [...]func(*array.Array) any{
	array.Int8: arrayOf[int8], array.Uint8: arrayOf[uint8], array.Int16: arrayOf[int16], array.Uint16: arrayOf[uint16],
	array.Int32: arrayOf[int32], array.Uint32: arrayOf[uint32], array.Int64: arrayOf[int64], array.Uint64: arrayOf[uint64],
	array.Float32: arrayOf[float32], array.Float64: arrayOf[float64],
	array.Complex64: arrayOf[complex64], array.Complex128: arrayOf[complex128],
}

func arrayOf[T Element](a *array.Array) any {
	shape := a.Shape()
	return Array[T]{array.Write[T](a), slices.Clone(shape[len(shape)-value.Rank(shape):])}
}

// Scan stores the first results through as many pointers; a nil one skips its result. A result must have the very
// type that is pointed to, except that a slice takes the Data of an Array, and a number or bool takes any number
// that it can hold, if need be rounded to a narrower float.
func (r Results) Scan(pointers ...any) error {
	if len(pointers) > len(r) {
		return fmt.Errorf("cannot scan %d results from a call that gave %d", len(pointers), len(r))
	}
	for i, pointer := range pointers {
		switch p := reflect.ValueOf(pointer); {
		case pointer == nil:
		case p.Kind() != reflect.Pointer || p.IsNil():
			return fmt.Errorf("result %d: a %T is no pointer to a variable", i+1, pointer)
		case !store(p.Elem(), r[i]):
			return fmt.Errorf("result %d: cannot store %s in a %s", i+1, describeResult(r[i]), p.Elem().Type())
		}
	}
	return nil
}

func describeResult(result any) string {
	if _, isNumber := complexOf(reflect.ValueOf(result)); isNumber || result == nil {
		return fmt.Sprint(result)
	}
	return fmt.Sprintf("a %T", result)
}

func store(place reflect.Value, result any) bool {
	v := reflect.ValueOf(result)
	if _, isArray := result.(lender); isArray && place.Kind() == reflect.Slice {
		v = v.Field(0)
	}
	if result == nil {
		place.SetZero()
		return place.Kind() == reflect.Interface || place.Type() == reflect.TypeFor[Handle]()
	}
	if v.Type().AssignableTo(place.Type()) {
		place.Set(v)
		return true
	}
	z, isNumber := complexOf(v)
	switch x := real(z); {
	case !isNumber:
		return false
	case place.CanComplex():
		place.SetComplex(z)
	case imag(z) != 0:
		return false
	case place.CanFloat():
		place.SetFloat(x)
	case place.Kind() == reflect.Bool:
		place.SetBool(x != 0)
	case place.CanInt() || place.CanUint():
		if v.CanComplex() {
			v = reflect.ValueOf(x)
		}
		whole := v.Convert(place.Type())
		if back, _ := complexOf(whole); real(back) != x {
			return false
		}
		place.Set(whole)
	default:
		return false
	}
	return true
}

func complexOf(v reflect.Value) (z complex128, isNumber bool) {
	switch {
	case v.CanInt():
		return complex(float64(v.Int()), 0), true
	case v.CanUint():
		return complex(float64(v.Uint()), 0), true
	case v.CanFloat():
		return complex(v.Float(), 0), true
	case v.CanComplex():
		return v.Complex(), true
	}
	return 0, false
}
