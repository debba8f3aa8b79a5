package builtin

import (
	"cmp"
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

func typeRows() []row {
	return []row{
		{"type(x, name?)", typeOf, "The type of x, or whether x has the type that a string or a type names."},
		{"cast(x, T: type)", cast, "Converts x to the type T. A number type converts each element of an array."},
		{"maxvalue(T: type)", limit, "The greatest number of a type."},
		{"minvalue(T: type)", limit, "The least number of an integer type; for scalar, the least positive normal one."},
		{"isscalar(x)", test(value.Value.IsNumber), "Whether x is a number."},
		{"isempty(x)", test(isEmpty), "Whether x has no elements."},
		{"isvector(x)", test(isVector), "Whether x is a row or a column."},
		{"ismatrix(x)", test(isMatrix), "Whether x is an array of at most two dimensions."},
		{"isreal(x)", test(isReal), "Whether x is a real number or an array of them."},
		{"iscomplex(x)", test(isComplex), "Whether x is a complex number or an array of them."},
		{"struct()", newRecord, "An open record, as from object()."},
		{"new(T: type)", newDefault, "The default value of a type, such as an instance of a class with zero fields."},
		{"deepcopy(x)", deepCopy, "A copy of x and of every array and object inside it."},
		{"cell2mat(c: cell)", cellToArray, "A numeric array from a cell array of numbers."},
		{"mat2cell(x: numbers)", arrayToCell, "A cell array with the numbers of x."},
		{"lincell(c: cell)", flattenCell, "A cell vector of all that nested cells hold, shared rather than copied."},
	}
}

func test(holds func(value.Value) bool) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) { return value.Bool(holds(c.args[0])), nil }
}

func isEmpty(v value.Value) bool   { return v.Len() == 0 || v.Kind() == value.NullKind }
func isMatrix(v value.Value) bool  { return v.IsIndexable() && len(v.Shape()) == 2 }
func isVector(v value.Value) bool  { return isMatrix(v) && slices.Contains(v.Shape(), 1) }
func isComplex(v value.Value) bool { return elemOf(v).IsComplex() }

func typeOf(c call) (value.Value, error) {
	switch {
	case !c.has(1):
		return value.OfType(value.TypeOf(c.args[0])), nil
	case c.args[1].Kind() == value.TypeKind:
		return value.Bool(value.Has(c.args[0], c.args[1].Type())), nil
	case c.args[1].Kind() == value.StringKind:
		has, err := value.HasTypeNamed(c.args[0], c.text(1), c.Scalar())
		return value.Bool(has), err
	default:
		return c.fail("`name` must be a string or a type, but got %s", value.Describe(c.args[1]))
	}
}

func cast(c call) (value.Value, error) {
	x, target := c.args[0], c.args[1].Type()
	if x.Kind() == value.ArrayKind && target.Kind == value.NumberType {
		target = value.ArrayOf(target, value.Rank(x.Shape()))
	}
	result, err := value.Convert(x, target)
	if err != nil {
		return c.fail("%w", err)
	}
	return result, nil
}

// limit is maxvalue and minvalue.
func limit(c call) (value.Value, error) {
	t := c.args[0].Type()
	if t.Kind != value.NumberType || t.Number.IsComplex() {
		return c.fail("%s is not a real number type", t)
	}
	least, greatest := math.Inf(-1), math.Inf(1) // which saturate in an integer type
	switch t.Number {
	case array.Float32:
		least, greatest = 0x1p-126, math.MaxFloat32
	case array.Float64:
		least, greatest = 0x1p-1022, math.MaxFloat64
	}
	if c.name == "minvalue" {
		greatest = least
	}
	return value.Cast(value.Scalar(array.Float64, greatest), t.Number), nil
}

func newRecord(call) (value.Value, error)    { return value.OfObject(&value.Object{}), nil }
func newDefault(c call) (value.Value, error) { return value.Zero(c.args[0].Type()) }

// deepCopy keeps sharing and cycles as they are. It does not recurse, since a linked list may be long.
func deepCopy(c call) (value.Value, error) {
	const copiesBetweenChecks = 1 << 14
	copies := map[value.Value]value.Value{}
	root := []value.Value{c.args[0]}
	for pending := [][]value.Value{root}; len(pending) > 0; pending = pending[1:] {
		for i, original := range pending[0] {
			if !original.IsIndexable() && original.Kind() != value.ObjectKind {
				continue
			}
			copied, seen := copies[original]
			if !seen {
				var err error
				if copied, err = duplicate(original); err != nil {
					return none, err
				}
				if copies[original] = copied; len(copies)%copiesBetweenChecks == 0 {
					pending, err = withRoom(pending, copiesBetweenChecks)
					if err = cmp.Or(err, c.Context().Err(), array.CheckHeap()); err != nil {
						return none, err
					}
				}
				if cell := copied.Cell(); cell != nil {
					pending = append(pending, cell.Items)
				} else if object := copied.Object(); object != nil {
					pending = append(pending, object.Values)
				}
			}
			pending[0][i] = copied
		}
	}
	return root[0], nil
}

func cellToArray(c call) (value.Value, error) {
	cell, elem := c.args[0].Cell(), c.Scalar()
	if slices.ContainsFunc(cell.Items, isComplex) {
		elem = value.ComplexOf(elem)
	}
	result, err := value.Convert(c.args[0], value.ArrayOf(value.NumberOf(elem), value.Rank(cell.Shape)))
	if err != nil {
		return c.fail("%w", err)
	}
	return result, nil
}

func arrayToCell(c call) (value.Value, error) {
	a := c.array(0)
	cell, err := value.NewCell(value.Any, a.Shape()...)
	if err != nil {
		return none, err
	}
	for i := range cell.Items {
		cell.Items[i] = value.At(a, i)
	}
	return value.OfCell(cell), nil
}

func flattenCell(c call) (value.Value, error) {
	const maxDepth = 1000
	var leaves []value.Value
	var walk func(v value.Value, depth int) error
	walk = func(v value.Value, depth int) (err error) {
		switch {
		case depth > maxDepth:
			return c.errorf("the cells nest more than %d deep, or contain themselves", maxDepth)
		case len(leaves) == value.MaxCellItems:
			return c.errorf("the cells hold more than %d values", value.MaxCellItems)
		case v.Cell() == nil:
			leaves, err = withRoom(leaves, 1)
			leaves = append(leaves, v)
			return err
		}
		for _, item := range v.Cell().Items {
			if err := walk(item, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	err := walk(c.args[0], 0)
	return value.CellOf(leaves...), err
}
