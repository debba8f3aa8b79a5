package blazar

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Element is the Go types that an array may hold.
type Element interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64 | complex64 | complex128
}

// Array is a slice with a shape. The elements are in row-major order, so an image is rows, columns, channels.
// A vec has one extent.
type Array[T Element] struct {
	Data  []T
	Shape []int
}

// Shaped returns an array over data, which it does not copy.
func Shaped[T Element](data []T, shape ...int) Array[T] { return Array[T]{data, shape} }

// Named returns an argument that is passed by name. Such arguments come last.
func Named(name string, argument any) any { return named{name, argument} }

type named struct {
	name     string
	argument any
}

// arguments turns the Go values of a call into the program's. Its memory serves call after call.
type arguments struct {
	scalar   array.Elem
	values   []value.Value
	borrowed []*array.Storage // by address
}

func (a *arguments) list(args []any) (values []value.Value, names []string, err error) {
	a.values = slices.Grow(a.values[:0], len(args))[:len(args)]
	values = a.values
	for i, arg := range args {
		if n, isNamed := arg.(named); isNamed {
			arg, names = n.argument, append(names, n.name)
		} else if names != nil {
			return nil, nil, fmt.Errorf("argument %d follows a named one", i+1)
		}
		if values[i], err = a.valueOf(arg, 0); err != nil {
			return nil, nil, fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	return values, names, nil
}

// handBack brings what a device has written into the caller's memory, and lets go of it.
func (a *arguments) handBack() {
	defer func() { // also if the device is lost
		clear(a.values)
		clear(a.borrowed)
		a.borrowed = a.borrowed[:0]
	}()
	for _, storage := range a.borrowed {
		storage.Acquire(array.ForWrite)
	}
}

// lender is an Array of any type.
type lender interface {
	lend(*arguments) (value.Value, error)
}

func (a *arguments) valueOf(arg any, depth int) (value.Value, error) {
	if depth > value.MaxDepth {
		return value.Value{}, errors.New("it is nested too deeply, or contains itself")
	}
	switch arg := arg.(type) {
	case []int8:
		return Shaped(arg).lend(a)
	case []uint8:
		return Shaped(arg).lend(a)
	case []int16:
		return Shaped(arg).lend(a)
	case []uint16:
		return Shaped(arg).lend(a)
	case []int32:
		return Shaped(arg).lend(a)
	case []uint32:
		return Shaped(arg).lend(a)
	case []int64:
		return Shaped(arg).lend(a)
	case []uint64:
		return Shaped(arg).lend(a)
	case []float32:
		return Shaped(arg).lend(a)
	case []float64:
		return Shaped(arg).lend(a)
	case []complex64:
		return Shaped(arg).lend(a)
	case []complex128:
		return Shaped(arg).lend(a)
	case nil:
		return value.Null, nil
	case lender:
		return arg.lend(a)
	case Handle:
		if arg.value.IsDefined() {
			return arg.value, nil
		}
		return value.Null, nil
	case []int:
		return value.Value{}, errors.New("an int of the program has 32 bits: pass a []int32 in place of a []int")
	case int64:
		return value.OfNumber(numeric.Number{Elem: array.Int64, Re: ir.Bits(arg)}), nil
	case uint64:
		return value.OfNumber(numeric.Number{Elem: array.Uint64, Re: ir.Bits(arg)}), nil
	case uint32:
		return value.OfNumber(numeric.Number{Elem: array.Uint32, Re: ir.Bits(int32(arg))}), nil
	case map[string]any:
		return a.recordOf(arg, depth)
	}
	switch v := reflect.ValueOf(arg); {
	case v.CanInt() && v.Int() == int64(int32(v.Int())):
		return value.Int(int(v.Int())), nil
	case v.CanUint() && v.Uint() <= math.MaxInt32:
		return value.Int(int(v.Uint())), nil
	case v.CanInt(), v.CanUint():
		return value.Value{}, fmt.Errorf("%d does not fit the 32 bits of an int: pass an int64 or a float", arg)
	case v.CanFloat():
		return value.Scalar(a.scalar, v.Float()), nil
	case v.CanComplex():
		return value.Complex(value.ComplexOf(a.scalar), v.Complex()), nil
	case v.Kind() == reflect.Bool:
		return value.Bool(v.Bool()), nil
	case v.Kind() == reflect.String:
		return value.String(v.String()), nil
	case v.Kind() == reflect.Slice:
		return a.cellOf(v, depth)
	}
	return value.Value{}, fmt.Errorf("cannot pass a %T", arg)
}

// cellOf takes a slice of anything but numbers, or one of a named type that holds numbers.
func (a *arguments) cellOf(list reflect.Value, depth int) (_ value.Value, err error) {
	if item := reflect.Zero(list.Type().Elem()); item.CanInt() || item.CanUint() || item.CanFloat() || item.CanComplex() {
		return value.Value{}, fmt.Errorf("cannot pass a %s: convert it to a plain slice, such as a []float32", list.Type())
	}
	items := make([]value.Value, list.Len())
	for i := 0; err == nil && i < len(items); i++ {
		items[i], err = a.valueOf(list.Index(i).Interface(), depth+1)
	}
	return value.CellOf(items...), err
}

func (a *arguments) recordOf(fields map[string]any, depth int) (_ value.Value, err error) {
	record := &value.Object{Names: slices.Sorted(maps.Keys(fields)), Values: make([]value.Value, len(fields))}
	for i := 0; err == nil && i < len(fields); i++ {
		record.Values[i], err = a.valueOf(fields[record.Names[i]], depth+1)
	}
	return value.OfObject(record), err
}

func (x Array[T]) lend(a *arguments) (value.Value, error) {
	elem, shape := array.ElemOf[T](), x.Shape
	if !elem.IsInteger() && elem.Part() != a.scalar {
		return value.Value{}, fmt.Errorf("it holds %s, but scalar is %s: convert it, or set Options.Double to %t",
			elem, a.scalar, a.scalar != array.Float64)
	}
	if len(shape) == 0 {
		shape = []int{1, len(x.Data)}
	}
	count, err := array.Count(elem, shape)
	switch {
	case err != nil:
		return value.Value{}, err
	case count != len(x.Data):
		return value.Value{}, fmt.Errorf("the shape %s has %d elements, but the slice has %d", array.FormatShape(shape), count, len(x.Data))
	case len(shape) > syntax.MaxRank:
		return value.Value{}, fmt.Errorf("it has %d dimensions: the limit is %d", len(shape), syntax.MaxRank)
	}
	borrowed := array.Borrow(x.Data, value.Normalize(shape))
	storage, err := a.share(borrowed.Storage())
	if err == nil && storage != borrowed.Storage() {
		borrowed = array.Over(storage, elem, borrowed.Shape()...)
	}
	return value.OfArray(borrowed), err
}

// share returns the one storage that stands for some memory during the call.
func (a *arguments) share(s *array.Storage) (*array.Storage, error) {
	end := func(s *array.Storage) uintptr { return s.Address() + uintptr(s.Size()) }
	i, found := slices.BinarySearchFunc(a.borrowed, s.Address(), func(other *array.Storage, address uintptr) int {
		return cmp.Compare(other.Address(), address)
	})
	switch {
	case found && a.borrowed[i].Size() == s.Size():
		return a.borrowed[i], nil
	case i > 0 && end(a.borrowed[i-1]) > s.Address(), i < len(a.borrowed) && end(s) > a.borrowed[i].Address():
		return nil, errors.New("it overlaps another slice of the call in part: pass a copy")
	}
	a.borrowed = slices.Insert(a.borrowed, i, s)
	return s, nil
}
