package builtin

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func arrayRows() []row {
	return []row{
		{"zeros(dims, ...more)", zeros, "An array of zeros. The extents are separate numbers or one vector; one number makes a vec."},
		{"ones(dims, ...more)", ones, "An array of ones."},
		{"czeros(dims, ...more)", complexZeros, "An array of complex zeros."},
		{"uninit(dims, ...more)", zeros, "An array for a program that sets every element. It starts as zeros."},
		{"size(x, d?: reals)", size, "The extents of x, or those of the dimensions d, which are 1 beyond the rank."},
		{"numel(x)", numel, "The number of elements."},
		{"ndims(x)", ndims, "The rank: 0 for a number, 1 for a vec, 2 for a mat."},
		{"copy(x)", shallowCopy, "A new array or object with the same elements."},
		{"reshape(x, dims, ...more)", reshape, "A copy with other extents and the same row-major order."},
		{"squeeze(x)", squeeze, "A copy without the extents of 1."},
	}
}

// newArray makes an array whose extents are the arguments.
func (c call) newArray(elem array.Elem) (*array.Array, error) {
	extents, err := value.Extents(c.args)
	if err != nil {
		return nil, c.errorf("%w", err)
	}
	return value.NewArray(elem, extents...)
}

func zeros(c call) (value.Value, error) { return arrayResult(c.newArray(c.Scalar())) }

func complexZeros(c call) (value.Value, error) {
	return arrayResult(c.newArray(value.ComplexOf(c.Scalar())))
}

func ones(c call) (value.Value, error) {
	a, err := c.newArray(c.Scalar())
	if err == nil && a.Len() > 0 {
		a.SetReals(0, []float64{1})
		bytes := array.Write[uint8](a)
		for filled := a.Elem().Size(); filled < len(bytes); {
			filled += copy(bytes[filled:], bytes[:min(filled, 1<<14)])
		}
	}
	return arrayResult(a, err)
}

func size(c call) (value.Value, error) {
	shape := c.args[0].Shape()
	if !c.has(1) {
		return value.IntVector(shape...)
	}
	extent := func(d int) (int, error) {
		if d < 0 {
			return 0, c.errorf("dimensions count from 0, so there is no dimension %d", d)
		}
		if d < len(shape) {
			return shape[d], nil
		}
		return 1, nil
	}
	if c.args[1].IsNumber() {
		n, err := extent(c.integer(1))
		return value.Int(n), err
	}
	extents, err := integersOf(c.array(1))
	for i := 0; err == nil && i < len(extents); i++ {
		extents[i], err = extent(extents[i])
	}
	if err != nil {
		return none, err
	}
	return value.IntVector(extents...)
}

func numel(c call) (value.Value, error) { return value.Int(c.args[0].Len()), nil }

func ndims(c call) (value.Value, error) {
	if x := c.args[0]; x.IsIndexable() || x.Kind() == value.StringKind {
		return value.Int(value.Rank(x.Shape())), nil
	}
	return value.Int(0), nil
}

func shallowCopy(c call) (value.Value, error) { return duplicate(c.args[0]) }

// duplicate copies the outermost level of a value.
func duplicate(x value.Value) (value.Value, error) {
	if object := x.Object(); object != nil {
		return value.OfObject(&value.Object{Class: object.Class, Names: object.Names, Values: slices.Clone(object.Values)}), nil
	}
	if x.IsIndexable() && !x.IsShort() {
		return reshaped(x, x.Shape())
	}
	return x, nil
}

func reshape(c call) (value.Value, error) {
	x := c.args[0]
	if !x.IsIndexable() && !x.IsNumber() {
		return c.fail("`x` must be an array, but got %s", value.Describe(x))
	}
	extents, err := value.Extents(c.args[1:])
	if err != nil {
		return c.fail("%w", err)
	}
	count, err := array.Count(array.Uint8, extents)
	if err != nil {
		return none, err
	}
	if count != x.Len() {
		return c.fail("%s has %d elements, but the size %s has %d", value.Describe(x), x.Len(), array.FormatShape(extents), count)
	}
	return reshaped(x, extents)
}

func squeeze(c call) (value.Value, error) {
	x := c.args[0]
	if !x.IsIndexable() {
		return x, nil
	}
	return reshaped(x, slices.DeleteFunc(slices.Clone(x.Shape()), func(extent int) bool { return extent == 1 }))
}

// reshaped copies a number, an array or a cell array into extents that hold as many elements.
func reshaped(x value.Value, extents []int) (value.Value, error) {
	if cell := x.Cell(); cell != nil {
		result, err := value.NewCell(cell.Elem, extents...)
		if err != nil {
			return none, err
		}
		copy(result.Items, cell.Items)
		return value.OfCell(result), nil
	}
	result, err := value.NewArray(elemOf(x), extents...)
	if err == nil {
		copy(array.Overwrite[uint8](result), array.Read[uint8](arrayOf(x)))
	}
	return arrayResult(result, err)
}
