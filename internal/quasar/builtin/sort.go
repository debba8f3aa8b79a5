package builtin

import (
	"context"
	"errors"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/order"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func searchRows() []row {
	return []row{
		{"sort(x: reals, d?: number)", sorting(order.Sorted), "An ascending copy along dimension d, with NaN last; by default of each row, or of a column."},
		{"argsort(x: reals, d?: number)", sorting(order.Indices), "The indices along dimension d that sort takes its elements from, as ints. Equal elements keep their order."},
	}
}

func sorting(sort func(context.Context, *array.Array, order.Lines) (*array.Array, error)) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		x, d := c.array(0), 1
		if c.has(1) {
			d = c.integer(1)
		} else if len(x.Shape()) == 2 && x.Extent(1) == 1 {
			d = 0
		}
		if d < 0 {
			return c.fail("dimensions count from 0, so there is no dimension %d", d)
		}
		return arrayResult(sort(c.Context(), x, order.LinesOf(x, d)))
	}
}

// percentiles replaces each line of an array by its percentiles, interpolated linearly.
func percentiles(c call) ([][]float64, error) {
	x, l := c.array(0), order.Lines{Length: c.integer(2), Step: c.integer(3)}
	percentages, err := floatsOf(c.array(1))
	switch {
	case err != nil:
		return nil, err
	case l.Length < 1 || l.Step < 0 || x.Len() > 0 && (l.Step == 0 || x.Len()%(l.Length*l.Step) != 0):
		return nil, errors.New("the array is empty")
	case slices.ContainsFunc(percentages, func(p float64) bool { return !(p >= 0 && p <= 100) }):
		return nil, errors.New("a percentile must be from 0 to 100")
	}
	results, err := order.Percentiles(c.Context(), x, l, percentages)
	return [][]float64{results}, err
}
