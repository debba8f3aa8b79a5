package value

import (
	"fmt"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// IsInternal reports whether a function is a helper of the library, whose name means nothing to a user.
func IsInternal(fn *syntax.Function) bool {
	return fn.At.File.Library && strings.HasPrefix(fn.Name, "__")
}

// Mismatch returns the error for a value, as Describe names it, that does not convert to a type.
func Mismatch(t *Type, described string) error {
	wanted := t.String()
	if t.Kind == ArrayType && t.Extents == nil {
		switch open := t.Elem.Kind == AnyType; {
		case t.Rank == syntax.AnyExtent && open:
			wanted = "an array"
		case t.Rank == syntax.AnyExtent:
			wanted = "an array of " + t.Elem.String()
		case open:
			wanted = strings.TrimSuffix(wanted, "[??]")
		}
	}
	return fmt.Errorf("expected %s, but got %s", wanted, described)
}

// BadArgument returns the message for an argument that its parameter does not accept.
func BadArgument(fn *syntax.Function, parameter string, cause error) string {
	if IsInternal(fn) {
		return cause.Error()
	}
	return fmt.Sprintf("argument `%s` of %s: %v", parameter, fn.Name, cause)
}

// NoOverload returns the message for arguments that no function of a name accepts.
func NoOverload(fn *syntax.Function, args []Value) string {
	if IsInternal(fn) && len(args) > 0 {
		return "it cannot work on " + Describe(args[0]) // helpers are overloaded on their data, which comes first
	}
	types := make([]string, len(args))
	for i, arg := range args {
		types[i] = TypeOf(arg).String()
	}
	return fmt.Sprintf("no definition of %s takes (%s)", fn.Name, strings.Join(types, ", "))
}
