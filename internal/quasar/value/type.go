package value

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// TypeClass is the class of a Type.
type TypeClass uint8

// The classes of type.
const (
	AnyType TypeClass = iota
	NumberType
	StringType
	ArrayType // numeric if its Elem is a NumberType, and otherwise a cell array
	ObjectType
	ClassType
	FunctionType
	TypeType
)

// Type is a type with its names looked up. It is immutable.
type Type struct {
	Kind      TypeClass
	Number    array.Elem // of a NumberType
	Elem      *Type      // of an ArrayType
	Rank      int        // of an ArrayType: an upper bound, or syntax.AnyExtent
	Extents   []int      // of an ArrayType that fixes some: one for each dimension, or syntax.AnyExtent
	Class     *Class
	Pointer   bool       // ^T
	Signature *Signature // of a FunctionType, if it is known
	// Param is the number, from 1, of the type parameter of a class that an AnyType stands for, or 0.
	Param int
	Mode  syntax.Mode
	// Err, if set, is what is wrong with the definition. It is the error of each use.
	Err error
}

// Any is the type ??.
var Any = &Type{}

var numberTypes = func() (types [array.Complex128 + 1]Type) {
	for elem := range types {
		types[elem] = Type{Kind: NumberType, Number: array.Elem(elem)}
	}
	return types
}()

// NumberOf returns the type of the numbers elem.
func NumberOf(elem array.Elem) *Type { return &numberTypes[elem] }

// ArrayOf returns an array type.
func ArrayOf(elem *Type, rank int) *Type { return &Type{Kind: ArrayType, Elem: elem, Rank: rank} }

// IsFixed reports whether t is an array type that fixes every extent.
func (t *Type) IsFixed() bool {
	return t.Extents != nil && !slices.Contains(t.Extents, syntax.AnyExtent)
}

// IsShort reports whether t is a vecN, ivecN or cvecN.
func (t *Type) IsShort() bool {
	return t.Rank == 1 && t.IsFixed() && t.Extents[0] <= MaxShort && t.Elem.Kind == NumberType
}

// TypeOf returns the type that v has.
func TypeOf(v Value) *Type {
	switch v.Kind() {
	case NumberKind:
		return NumberOf(v.Elem())
	case StringKind:
		return &Type{Kind: StringType}
	case ArrayKind:
		t := ArrayOf(NumberOf(v.Array().Elem()), Rank(v.Shape()))
		if v.IsShort() {
			t.Extents = []int{v.Len()}
		}
		return t
	case CellKind:
		return ArrayOf(v.Cell().Elem, Rank(v.Shape()))
	case ObjectKind:
		if class := v.Object().Class; class != nil {
			return &Type{Kind: ClassType, Class: class}
		}
		return &Type{Kind: ObjectType}
	case HostKind:
		return &Type{Kind: ObjectType}
	case FunctionKind:
		return &Type{Kind: FunctionType}
	case TypeKind:
		return &Type{Kind: TypeType}
	default:
		return Any
	}
}

// Equal reports whether t and u are the same type, apart from access modes.
func (t *Type) Equal(u *Type) bool {
	return t.Kind == u.Kind && t.Number == u.Number && t.Rank == u.Rank && t.Class == u.Class && t.Pointer == u.Pointer &&
		slices.Equal(t.Extents, u.Extents) && (t.Elem == nil || t.Elem.Equal(u.Elem))
}

var (
	rankNames  = []string{1: "vec", 2: "mat", 3: "cube"}
	plainNames = []string{AnyType: "??", StringType: "string", ObjectType: "object", FunctionType: "function", TypeType: "type"}
)

// String spells the type as a program would.
func (t *Type) String() string {
	switch {
	case t.Kind == ArrayType:
		return t.arrayString()
	case t.Kind == ClassType && t.Pointer:
		return "^" + t.Class.String()
	case t.Kind == ClassType:
		return t.Class.String()
	case t.Signature != nil:
		return t.Signature.String()
	case t.Kind != NumberType:
		return plainNames[t.Kind]
	case t.Number == array.Int32:
		return "int"
	case t.Number.IsFloat():
		return "scalar"
	case t.Number.IsComplex():
		return "cscalar"
	default:
		return t.Number.String()
	}
}

func (t *Type) arrayString() string {
	var name string
	switch {
	case t.Rank == syntax.AnyExtent:
		name = "cube{:}"
	case t.Rank < len(rankNames):
		name = rankNames[t.Rank]
	default:
		name = fmt.Sprintf("cube{%d}", t.Rank)
	}
	switch elem := t.Elem.Number; {
	case elem.IsComplex():
		name = "c" + name
	case elem == array.Int32 && t.IsShort():
		name = "i" + name
	case !elem.IsFloat():
		name += "[" + t.Elem.String() + "]"
	}
	if t.Extents == nil {
		return name
	}
	if t.IsFixed() && !strings.ContainsAny(name, "[{") {
		return name + array.FormatShape(t.Extents)
	}
	extents := make([]string, len(t.Extents))
	for d, extent := range t.Extents {
		if extents[d] = strconv.Itoa(extent); extent == syntax.AnyExtent {
			extents[d] = ":"
		}
	}
	return name + "(" + strings.Join(extents, ",") + ")"
}

// With returns the type that indexing t with some values means: vec[int], or Box[int].
func (t *Type) With(args []Value) (_ *Type, err error) {
	result, types := *t, make([]*Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type()
	}
	switch allTypes := !slices.Contains(types, nil); {
	case allTypes && t.Kind == ClassType:
		result.Class, err = t.Class.With(types)
	case allTypes && t.Kind == ArrayType && len(types) == 1:
		result.Elem = types[0]
	default:
		err = errors.New("only an array type or a class can be indexed, and only with types, as in vec[int]")
	}
	return &result, err
}
