package resolve

import (
	"cmp"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// modes belong to a variable, not to the array that it holds: see syntax.Name's Mode and Overflow.
type modes struct{ access, overflow syntax.Mode }

// modesOfType returns those that a resolved annotation spells out, or has from an alias.
func modesOfType(t *syntax.Type) modes {
	var m modes
	if t.Name != nil {
		m = modesOfValue(t.Name)
	}
	if m.access = cmp.Or(t.Mode, m.access); len(t.Args) == 1 {
		m.overflow = modesOfType(t.Args[0]).access
	}
	return m
}

// modesOfValue returns those that a resolved expression passes on to an undeclared variable.
func modesOfValue(e syntax.Expr) modes {
	switch e := e.(type) {
	case *syntax.Name:
		return modes{e.Mode, e.Overflow}
	case *syntax.TypeLit:
		return modesOfType(e.Type)
	case *syntax.Call:
		if typ, ok := e.Func.(*syntax.Index); ok && len(typ.Indices) == 1 && namesBuiltinType(typ.X) {
			return modes{overflow: modesOfValue(typ.Indices[0]).access}
		}
	}
	return modes{}
}

func namesBuiltinType(e syntax.Expr) bool {
	name, ok := e.(*syntax.Name)
	return ok && value.BuiltinType(name.Text, array.Float32) != nil
}
