package value

import "github.com/blazar-lang/blazar/internal/array"

// Guard tells in a few instructions whether a value is like another: a number of the same type, a string, null, or an
// instance of the same class. It may turn away some that are. The zero Guard admits nothing that is defined.
type Guard struct {
	tag   tag
	class *Class
}

// Admits reports whether v passes.
func (g Guard) Admits(v Value) bool {
	return v.tag == g.tag && (v.tag != tag(ObjectKind) || (*Object)(v.ref).Class == g.class)
}

// GuardOf returns the guard for values like v, and whether there is one.
func GuardOf(v Value) (Guard, bool) {
	if o := v.Object(); o != nil {
		return Guard{v.tag, o.Class}, true
	}
	if v.IsNumber() || v.IsString() || v.IsNull() {
		return Guard{tag: v.tag}, true
	}
	return Guard{}, false
}

// Guard returns one that admits only values that need no conversion to t.
func (t *Type) Guard() Guard {
	switch t.Kind {
	case NumberType:
		return Guard{tag: number(t.Number, 0).tag}
	case StringType:
		return Guard{tag: tag(StringKind)}
	case ClassType, ObjectType:
		return Guard{tag(ObjectKind), t.Class}
	default:
		return Guard{}
	}
}

// IsPlainly is a quick test for the commonest values that need no conversion to a type.
func (v Value) IsPlainly(t *Type) bool {
	switch t.Kind {
	case NumberType:
		return v.Elem() == t.Number
	case StringType:
		return v.IsString()
	case ClassType:
		return v.Kind() == ObjectKind && (*Object)(v.ref).Class == t.Class || v.IsNull() && t.Pointer
	case ArrayType:
		a := (*array.Array)(v.refIf(tag(ArrayKind)))
		return a != nil && a.Elem() == t.Elem.Number && t.Extents == nil && Rank(a.Shape()) <= t.Rank
	default:
		return t.Kind == AnyType
	}
}
