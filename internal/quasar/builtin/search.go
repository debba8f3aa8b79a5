package builtin

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func searchRows() []row {
	return []row{
		{"find(x: numbers)", find, "A mat[int] with a row of coordinates for each element that is not zero, in row-major order."},
		{"find_index_min(x: reals)", findIndex(-1), "The row-major position of the first least element."},
		{"find_index_max(x: reals)", findIndex(1), "The row-major position of the first greatest element."},
		{"sort(v: reals)", sortVector, "An ascending copy of a row or a column, with NaN last."},
		{"median(x: reals)", median, "The median of each column as an array; of a vec, a number."},
	}
}

func find(c call) (value.Value, error) {
	a := c.array(0)
	shape := a.Shape()
	result, err := value.NewArray(array.Int32, countNonZero(a), len(shape))
	if err != nil {
		return none, err
	}
	rows := array.Overwrite[int32](result)
	eachNonZero(a, func(position int) {
		for d, extent := range slices.Backward(shape) {
			rows[d], position = int32(position%extent), position/extent
		}
		rows = rows[len(shape):]
	})
	return value.OfArray(result), nil
}

func findIndex(sign float64) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		position, err := c.extremePosition(c.array(0), sign)
		return value.Int(position), err
	}
}

func sortVector(c call) (value.Value, error) {
	if v := c.args[0]; !v.IsNumber() && !isVector(v) {
		return c.fail("`v` must be a row or a column, but got %s", value.Describe(v))
	}
	result, err := c.array(0).Copy()
	if err == nil {
		sorters[result.Elem()](result)
	}
	return arrayResult(result, err)
}

var sorters = [...]func(*array.Array){
	array.Int8: sortAs[int8], array.Uint8: sortAs[uint8], array.Int16: sortAs[int16], array.Uint16: sortAs[uint16],
	array.Int32: sortAs[int32], array.Uint32: sortAs[uint32], array.Int64: sortAs[int64], array.Uint64: sortAs[uint64],
	array.Float32: sortAs[float32], array.Float64: sortAs[float64],
}

func sortAs[T array.Real](a *array.Array) {
	elements := array.Write[T](a)
	slices.Sort(elements)
	// Sort puts NaN first.
	if first := slices.IndexFunc(elements, func(x T) bool { return !math.IsNaN(float64(x)) }); first > 0 {
		nan := elements[0]
		for i := copy(elements, elements[first:]); i < len(elements); i++ {
			elements[i] = nan
		}
	}
}

func median(c call) (value.Value, error) {
	a := c.array(0)
	if a.Len() == 0 {
		return c.fail("the array is empty")
	}
	elements, err := floatsOf(a)
	if err != nil {
		return none, err
	}
	if value.Rank(a.Shape()) == 1 {
		return c.scalar(middle(elements)), nil
	}
	result, err := value.NewArray(c.Scalar(), append([]int{1}, a.Shape()[1:]...)...)
	if err != nil {
		return none, err
	}
	column := make([]float64, a.Extent(0))
	for j := range result.Len() {
		for i := range column {
			column[i] = elements[i*result.Len()+j]
		}
		value.SetAt(result, j, c.scalar(middle(column)))
	}
	return value.OfArray(result), nil
}

// middle sorts its argument, and returns NaN if that holds one.
func middle(xs []float64) float64 {
	slices.Sort(xs)
	if math.IsNaN(xs[0]) {
		return xs[0]
	}
	return xs[(len(xs)-1)/2]/2 + xs[len(xs)/2]/2
}
