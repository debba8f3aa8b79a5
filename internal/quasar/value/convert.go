package value

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// Cost ranks how well a value fits a type. Of several overloads the cheapest is called.
type Cost int

// The costs. Each dimension of rank that a value leaves unused adds 1.
const (
	Exact     Cost = 0
	Generic   Cost = 1 << 5  // the type is ??
	Widening  Cost = 1 << 10 // towards scalar, and twice that towards cscalar
	Narrowing Cost = 1 << 16 // may lose something
	Misfit    Cost = 1 << 24
)

// Fit returns the cost of converting v to t. Of a cell array it looks at the first element only.
func Fit(v Value, t *Type) Cost {
	fits := false
	switch t.Kind {
	case AnyType:
		return Generic
	case NumberType:
		if v.IsNumber() {
			return numberCost(v.Elem(), t.Number)
		}
		if n, ok := v.AsNumber(); ok {
			return max(Narrowing, numberCost(n.Elem(), t.Number))
		}
	case ArrayType:
		if v.IsIndexable() && fitsShape(v.Shape(), t) {
			return min(Misfit, slack(v.Shape(), t)+elemCost(v, t.Elem))
		}
	case StringType:
		fits = v.Kind() == StringKind
	case ObjectType:
		if v.Kind() == ObjectKind && v.Object().Class != nil {
			return Exact + 1
		}
		fits = v.Kind() == ObjectKind || v.Kind() == HostKind || v.Kind() == NullKind
	case ClassType:
		if o := v.Object(); o != nil && o.Class != nil {
			return o.Class.cost(t.Class)
		}
		fits = v.Kind() == NullKind && (t.Pointer || t.Class.Def.Kind == syntax.DynamicClass)
	case FunctionType:
		fits = v.Kind() == FunctionKind || v.Kind() == TypeKind || v.Kind() == NullKind
		if fits && t.Signature != nil {
			return t.Signature.cost(v)
		}
	case TypeType:
		fits = v.Kind() == TypeKind
	}
	if fits {
		return Exact
	}
	return Misfit
}

// Has reports whether v is of the type t without a conversion, and has its very rank.
func Has(v Value, t *Type) bool {
	if t.Kind == ArrayType && t.Rank != syntax.AnyExtent && Rank(v.Shape()) != t.Rank {
		return false
	}
	if t.Kind == ArrayType && t.Elem.Kind == AnyType && v.Kind() != CellKind {
		return false
	}
	return Fit(v, t) < Widening
}

func numberCost(from, to array.Elem) Cost {
	switch {
	case from == to:
		return Exact
	case from.IsComplex() && !to.IsComplex():
		return Misfit
	case to.IsComplex():
		return 2 * Widening
	case to.IsFloat(), from.IsInteger() && to.Size() > from.Size():
		return Widening
	default:
		return Narrowing
	}
}

func elemCost(v Value, elem *Type) Cost {
	switch c := v.Cell(); {
	case elem.Kind == AnyType && c == nil:
		return Generic / 2
	case elem.Kind == AnyType:
		return Exact + 1
	case c == nil && elem.Kind == NumberType:
		return numberCost(v.Array().Elem(), elem.Number)
	case v.Len() == 0:
		return Widening
	case c == nil:
		return Misfit
	case elem.Kind == NumberType:
		return Widening + Fit(c.Items[0], elem)
	case c.Items[0].Kind() == NullKind:
		return Generic
	default:
		return Fit(c.Items[0], elem)
	}
}

func fitsShape(shape []int, t *Type) bool {
	if t.Rank != syntax.AnyExtent && Rank(shape) > t.Rank {
		return false
	}
	if t.Rank == 1 {
		shape = shape[1:]
	}
	for d, want := range t.Extents {
		if want != syntax.AnyExtent && (d < len(shape) && shape[d] != want || d >= len(shape) && want != 1) {
			return false
		}
	}
	return true
}

func slack(shape []int, t *Type) Cost {
	switch {
	case t.Extents != nil:
		return Exact
	case t.Rank == syntax.AnyExtent:
		return syntax.MaxRank
	default:
		return Cost(1 + t.Rank - Rank(shape))
	}
}

// Convert returns v as a value of the declared type t. An array is copied only if its elements change.
func Convert(v Value, t *Type) (Value, error) {
	switch {
	case v.IsPlainly(t):
		return v, nil
	case Fit(v, t) >= Misfit:
		return Value{}, Mismatch(t, Describe(v))
	case t.Kind == NumberType:
		n, _ := v.AsNumber()
		if t.Mode == syntax.DefaultMode {
			return Cast(n, t.Number), nil
		}
		converted, err := numeric.Convert(n.Number(), t.Number, Overflow(t.Mode))
		return OfNumber(converted), err
	case t.Kind != ArrayType || t.Elem.Kind == AnyType:
		return v, nil
	case v.Kind() == CellKind || t.Elem.Kind != NumberType:
		return convertItems(v, t.Elem)
	case v.Array().Elem() == t.Elem.Number:
		return v, nil
	}
	a, err := numeric.ConvertArray(v.Array(), t.Elem.Number, Overflow(t.Elem.Mode))
	return reference(v.tag, a), err
}

// convertItems converts to or from a cell array, element by element.
func convertItems(v Value, elem *Type) (Value, error) {
	if c := v.Cell(); c != nil && c.Elem.Equal(elem) {
		return v, nil
	}
	items := make([]Value, v.Len())
	for i := range items {
		if items[i] = v.Item(i); items[i].Kind() == NullKind && elem.Kind != NumberType {
			continue
		}
		var err error
		if items[i], err = Convert(items[i], elem); err != nil {
			return Value{}, fmt.Errorf("element %d: %w", i, err)
		}
	}
	if elem.Kind != NumberType {
		if c := v.Cell(); c != nil && slices.Equal(items, c.Items) {
			return v, nil
		}
		return OfCell(&Cell{Elem: elem, Shape: v.Shape(), Items: items}), nil
	}
	a, err := array.New(elem.Number, v.Shape()...)
	for i := 0; err == nil && i < len(items); i++ {
		SetAt(a, i, items[i])
	}
	return OfArray(a), err
}
