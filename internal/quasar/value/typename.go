package value

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// TypeNames lists the built-in types, apart from most of those with a fixed size.
func TypeNames() []string {
	return strings.Fields(`int scalar cscalar int8 int16 int32 int64 uint8 uint16 uint32 uint64 string object cell
		vec mat cube cvec cmat ccube ivec imat icube cellvec cellmat cellcube vec2 vec3 vec4 ivec2 ivec3 ivec4`)
}

// BuiltinType returns the built-in type of that name, or nil. In an expression the name type means
// the library's function instead.
func BuiltinType(name string, scalar array.Elem) *Type {
	switch name {
	case "int":
		return NumberOf(array.Int32)
	case "scalar":
		return NumberOf(scalar)
	case "cscalar":
		return NumberOf(ComplexOf(scalar))
	case "string":
		return &Type{Kind: StringType}
	case "object":
		return &Type{Kind: ObjectType}
	case "type":
		return &Type{Kind: TypeType}
	case "cell":
		return ArrayOf(Any, syntax.AnyExtent)
	}
	for elem := array.Int8; elem.IsInteger(); elem++ {
		if name == elem.String() {
			return NumberOf(elem)
		}
	}
	for rank := 1; rank < len(rankNames); rank++ {
		if prefix, size, found := strings.Cut(name, rankNames[rank]); found {
			return arrayAlias(prefix, rank, size, scalar)
		}
	}
	return nil
}

// arrayAlias decodes the parts of a name such as ivec2 or mat3x3.
func arrayAlias(prefix string, rank int, size string, scalar array.Elem) *Type {
	t := ArrayOf(Any, rank)
	switch prefix {
	case "":
		t.Elem = NumberOf(scalar)
	case "i":
		t.Elem = NumberOf(array.Int32)
	case "c":
		t.Elem = NumberOf(ComplexOf(scalar))
	case "cell":
	default:
		return nil
	}
	if size == "" {
		return t
	}
	for text := range strings.SplitSeq(size, "x") {
		extent, err := strconv.Atoi(text)
		if err != nil || extent < 1 || extent > MaxShort {
			return nil
		}
		t.Extents = append(t.Extents, extent)
	}
	if len(t.Extents) != rank {
		return nil
	}
	return t
}

// EvalType looks up the names in an annotation. Those that are variables of the program are read
// from slots; an unbound one, such as a type parameter still to be inferred, is ??.
func EvalType(t *syntax.Type, slots []Value, scalar array.Elem) (*Type, error) {
	base, err := baseType(t, slots, scalar)
	if err != nil {
		return nil, err
	}
	result := *base
	if t.Mode != syntax.DefaultMode {
		result.Mode = t.Mode
	}
	if result.Kind != ArrayType {
		if t.Rank != 0 || t.Extents != nil || t.Args != nil && result.Kind != ClassType {
			return nil, source.Errorf(t.At, "%s is not an array type", base)
		}
		if t.Args != nil {
			result.Class, err = withArguments(result.Class, t, slots, scalar)
		}
		return &result, err
	}
	if len(t.Args) > 1 {
		return nil, source.Errorf(t.At, "an array has one element type")
	}
	if t.Args != nil {
		if result.Elem, err = EvalType(t.Args[0], slots, scalar); err != nil {
			return nil, err
		}
	}
	if t.Rank != 0 {
		result.Rank, result.Extents = t.Rank, nil
	}
	if t.Extents != nil {
		result.Rank, result.Extents = len(t.Extents), t.Extents
	}
	return &result, nil
}

func withArguments(class *Class, written *syntax.Type, slots []Value, scalar array.Elem) (_ *Class, err error) {
	args := make([]*Type, len(written.Args))
	for i, arg := range written.Args {
		if args[i], err = EvalType(arg, slots, scalar); err != nil {
			return nil, err
		}
	}
	return class.With(args)
}

func baseType(t *syntax.Type, slots []Value, scalar array.Elem) (*Type, error) {
	switch {
	case t.Signature != nil:
		return &Type{Kind: FunctionType, Signature: evalSignature(t.Signature, scalar)}, nil
	case t.Pointee != nil:
		pointee, err := EvalType(t.Pointee, slots, scalar)
		if err != nil {
			return nil, err
		}
		if pointee.Kind != ClassType && pointee.Kind != AnyType {
			return nil, source.Errorf(t.At, "only a class can be pointed to, and %s is none", pointee)
		}
		pointee.Pointer = true
		return pointee, nil
	case t.Name == nil:
		return &Type{Param: t.Param}, nil
	}
	binding := t.Name.Binding
	if binding != nil && binding.Scope == syntax.Local {
		if v := slots[binding.Slot]; v.Kind() == TypeKind {
			return v.Type(), v.Type().Err
		} else if v.IsDefined() {
			return nil, source.Errorf(t.Name.At, "`%s` is %s, not a type", t.Name.Text, Describe(v))
		}
		return Any, nil
	}
	if builtin := BuiltinType(t.Name.Text, scalar); builtin != nil {
		return builtin, nil
	}
	d := source.Errorf(t.Name.At, "unknown type `%s`", t.Name.Text)
	d.Suggestion = source.Suggest(t.Name.Text, TypeNames())
	if binding != nil {
		d.Suggestion = binding.Suggestion
	}
	return nil, d
}

// IsStatic reports whether an annotation names only built-in types, so that EvalType reads no slot.
func IsStatic(t *syntax.Type) bool {
	return (t.Name == nil || t.Name.Binding == nil) && (t.Pointee == nil || IsStatic(t.Pointee)) &&
		!slices.ContainsFunc(t.Args, func(arg *syntax.Type) bool { return !IsStatic(arg) })
}

// HasTypeNamed implements type(v, text): it reports whether v has exactly the type that text spells.
func HasTypeNamed(v Value, text string, scalar array.Elem) (bool, error) {
	if own := TypeOf(v); own.String() == text || own.Class != nil && own.Class.Declared().String() == text {
		return true, nil
	}
	written, err := syntax.ParseType(source.NewFile("", text))
	if err != nil {
		return false, fmt.Errorf("%q is not a type", text)
	}
	t, unknown := EvalType(written, nil, scalar) // an unknown name may be a class that v is not of
	return unknown == nil && Has(v, t), nil
}
