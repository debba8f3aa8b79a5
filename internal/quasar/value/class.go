package value

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

// Class is a type declared with the word class, or such a one with types for its parameters, as in Box[int].
type Class struct {
	Def   *syntax.TypeDef
	Names []string // of the fields
	Types []*Type  // of the fields; a type parameter that has no type is ??
	// Constructors holds the functions that are named like the class, if there are any. See Declared.
	Constructors Value

	// Generic and Args are the class and the types that this one is made from, or nil.
	Generic *Class
	Args    []*Type

	made []*Class // from this one
}

// making guards the classes that are made from others, which calls on several goroutines may ask for at once.
var making sync.Mutex

// NewClass returns the class of a definition, with all its fields of the type ??.
func NewClass(def *syntax.TypeDef) *Class {
	c := &Class{Def: def}
	for _, field := range def.Fields {
		c.Names, c.Types = append(c.Names, field.Name), append(c.Types, Any)
	}
	return c
}

// Declared returns the class as it is declared, which is the one that has the constructors.
func (c *Class) Declared() *Class { return cmp.Or(c.Generic, c) }

// SetTypes gives the fields of a declared class their types, also in the classes that have been made from it.
func (c *Class) SetTypes(types []*Type) {
	making.Lock()
	defer making.Unlock()
	copy(c.Types, types)
	for _, made := range slices.Clone(c.made) {
		made.substitute(0)
	}
}

// With returns the class whose type parameters are args. It is the same one each time.
func (c *Class) With(args []*Type) (*Class, error) {
	if c = c.Declared(); len(args) != len(c.Def.TypeParams) {
		return nil, fmt.Errorf("%s has %d type parameters, but got %d", c, len(c.Def.TypeParams), len(args))
	}
	making.Lock()
	defer making.Unlock()
	return c.with(args, 0), nil
}

func (c *Class) with(args []*Type, depth int) *Class {
	const maxDepth = 4 // of classes whose fields name them with ever larger types; below it parameters are ??
	if !slices.ContainsFunc(args, func(t *Type) bool { return t.Kind != AnyType || t.Param > 0 }) {
		return c
	}
	for _, made := range c.made {
		if slices.EqualFunc(made.Args, args, (*Type).isIdentical) {
			return made
		}
	}
	if depth > maxDepth {
		return c
	}
	made := &Class{Def: c.Def, Names: c.Names, Types: slices.Clone(c.Types), Generic: c, Args: args}
	c.made = append(c.made, made)
	made.substitute(depth + 1)
	return made
}

func (c *Class) substitute(depth int) {
	for i, t := range c.Generic.Types {
		c.Types[i] = t.substituted(c.Args, depth)
	}
}

// substituted returns t with types in place of the parameters of a class.
func (t *Type) substituted(args []*Type, depth int) *Type {
	result := *t
	switch {
	case t.Param > 0:
		result = *args[t.Param-1]
		result.Mode, result.Pointer = cmp.Or(t.Mode, result.Mode), t.Pointer || result.Pointer
	case t.Kind == ArrayType:
		result.Elem = t.Elem.substituted(args, depth)
	case t.Kind == ClassType && t.Class.Generic != nil:
		inner := make([]*Type, len(t.Class.Args))
		for i, arg := range t.Class.Args {
			inner[i] = arg.substituted(args, depth)
		}
		result.Class = t.Class.Generic.with(inner, depth)
	}
	return &result
}

// isIdentical is Equal, but also tells modes and parameters apart.
func (t *Type) isIdentical(u *Type) bool {
	return t.Equal(u) && t.Mode == u.Mode && t.Param == u.Param && (t.Elem == nil || t.Elem.isIdentical(u.Elem))
}

// cost ranks how well an instance of c fits another class. Where either leaves a parameter open, any type will do.
func (c *Class) cost(wanted *Class) Cost {
	switch {
	case c == wanted:
		return Exact
	case c.Declared() != wanted.Declared():
		return Misfit
	case c.Generic == nil || wanted.Generic == nil:
		return Exact + 1
	case slices.EqualFunc(c.Args, wanted.Args, func(t, u *Type) bool { return t.Kind == AnyType || u.Kind == AnyType || t.Equal(u) }):
		return Exact + 1
	default:
		return Misfit
	}
}

// String spells the class as a program would.
func (c *Class) String() string {
	if c.Generic == nil {
		return c.Def.Name.Text
	}
	return c.Def.Name.Text + "[" + joinTypes(c.Args) + "]"
}

func joinTypes(types []*Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}
