package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

func (t *thread) join(at *source.Span, parts ...value.Value) value.Value {
	text, err := t.joiner.Join(parts...)
	t.check(*at, err)
	t.spend(at, sizeOf(text))
	return text
}

func (t *thread) cellOf(items []value.Value) value.Value {
	c := value.NewCellVector(len(items))
	for i, item := range items {
		c.Items[i] = t.unshared(item)
	}
	return value.OfCell(c)
}

func (t *thread) newArray(at *source.Span, elem array.Elem, extents ...int) *array.Array {
	a, err := value.NewArray(elem, extents...)
	t.check(*at, err)
	t.spend(at, 2*smallValue)
	return a
}

// holdsExactly reports whether scalar has the int n. Host vectors of ints hold scalars unless that
// would change one, which as an index or an extent must stay exact.
func (t *thread) holdsExactly(n value.Value) bool {
	return value.Scalar(t.scalar, n.Float()).Float() == n.Float()
}

// boundsOf lists the parts of a range in the order of the text.
func boundsOf(e *syntax.Range) []syntax.Expr {
	if e.Step == nil {
		return []syntax.Expr{e.First, e.Last}
	}
	return []syntax.Expr{e.First, e.Step, e.Last}
}

// rangeOf makes a range of the values that start a list: those of boundsOf.
func (t *thread) rangeOf(e *syntax.Range, bounds []value.Value) value.Range {
	first, step, last := bounds[0], value.Int(1), bounds[1]
	if e.Step != nil {
		step, last = last, bounds[2]
	} else if first.IsInt() && last.IsInt() {
		return value.Range{First: first, Step: step, Count: max(0, last.Int()-first.Int()+1)}
	}
	r, err := value.NewRange(first, step, last, t.scalar)
	t.check(e.At, err)
	return r
}

func (c *compiler) rangeLit(e *syntax.Range, result place) {
	device := c.Device
	c.operation(e, opGeneral, result, boundsOf(e), func(f *frame, bounds []value.Value) value.Value {
		t, r := f.t, f.t.rangeOf(e, bounds)
		elem := t.scalar
		if r.First.IsInt() && r.Count > 0 {
			farthest := max(r.First.Int(), -r.First.Int(), r.At(r.Count-1).Int(), -r.At(r.Count-1).Int())
			if device || farthest > 1<<24 && elem == array.Float32 {
				elem = array.Int32
			}
		}
		a := t.newArray(&e.At, elem, r.Count)
		for k := range r.Count {
			value.SetAt(a, k, r.At(k))
		}
		if device {
			return shortIfItFits(value.OfArray(a))
		}
		return value.OfArray(a)
	})
}

func (c *compiler) arrayLit(e *syntax.ArrayLit, result place) {
	levels, device := levelsIn(e), c.Device
	isConstant := device && len(e.Elems) <= value.MaxShort && syntax.AreIntLits(e.Elems)
	var known value.Value // a short vector never changes, so one serves every evaluation
	c.operation(e, opGeneral, result, e.Elems, func(f *frame, items []value.Value) value.Value {
		if known.IsDefined() {
			return known
		}
		if len(items) == 2 && !device && items[1].IsNumber() && items[0].Array() != nil && items[0].Array().Elem() == f.t.scalar {
			if longer := f.t.appendNumbers(&e.At, items[0], items[1]); longer.IsDefined() {
				return longer
			}
		}
		v := f.t.arrayOf(&e.At, items, levels, device)
		if device {
			v = shortIfItFits(v)
		}
		if isConstant {
			known = v
		}
		return v
	})
}

// levelsIn counts the brackets inside those of a literal.
func levelsIn(e *syntax.ArrayLit) (levels int) {
	for ; len(e.Elems) > 0; levels++ {
		inner, nested := e.Elems[0].(*syntax.ArrayLit)
		if !nested {
			break
		}
		e = inner
	}
	return levels
}

// arrayOf stacks arrays, or joins numbers and vectors. Any other item makes it a cell vector.
func (t *thread) arrayOf(at *source.Span, items []value.Value, levels int, device bool) value.Value {
	elem, count, stacks, needsInts := array.Int32, 0, len(items) > 0, device && len(items) > 0
	for _, item := range items {
		switch a := item.Array(); {
		case a != nil:
			elem, count = numeric.Widest(elem, a.Elem()), count+a.Len()
		case item.IsNumber():
			elem, count, stacks = numeric.Widest(elem, item.Elem()), count+1, false
			needsInts = needsInts || item.IsInt() && !t.holdsExactly(item)
		default:
			return t.cellOf(items)
		}
	}
	if elem == array.Int32 && !needsInts {
		elem = t.scalar
	}
	var result *array.Array
	if stacks {
		result = t.newArray(at, elem, t.stackedShape(at, items, levels)...)
	} else {
		result = t.newArray(at, elem, 1, count)
	}
	next := 0
	for _, item := range items {
		if item.IsNumber() {
			value.SetAt(result, next, item)
			next++
			continue
		}
		if !stacks && value.Rank(item.Shape()) > 1 {
			t.failf(*at, "cannot join %s with numbers", value.Describe(item))
		}
		if a := item.Array(); a.Elem() == elem {
			copy(array.Write[uint8](result)[next*elem.Size():], array.Read[uint8](a))
			next += a.Len()
			continue
		}
		for i := range item.Len() {
			value.SetAt(result, next, item.Item(i))
			next++
		}
	}
	return value.OfArray(result)
}

func (t *thread) stackedShape(at *source.Span, items []value.Value, levels int) []int {
	shape := items[0].Shape()
	for _, item := range items {
		if !slices.Equal(item.Shape(), shape) {
			t.fail(source.Errorf(*at, "cannot stack arrays of sizes %s and %s", array.FormatShape(shape), array.FormatShape(item.Shape())).
				Note(source.Span{}, "[u, v] makes u and v the rows of a matrix; horzcat joins them"))
		}
	}
	switch {
	case len(items) == 1 && levels == 0:
		return shape
	case value.Rank(shape) == 1 && levels < 2:
		shape = shape[1:]
	}
	return append([]int{len(items)}, shape...)
}
