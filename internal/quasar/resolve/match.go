package resolve

import (
	"reflect"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// match compares a rule's pattern with an expression.
type match struct {
	rule   *syntax.Rule
	places [][]*syntax.Expr // for each parameter, the equal operands that it stands for
	names  []*syntax.Name   // those that the pattern spells out
}

// parts is syntax.Operands, but enters the body of a lambda.
func parts(e syntax.Expr, f func(*syntax.Expr)) {
	if lambda, ok := e.(*syntax.Lambda); ok {
		f(&lambda.Func.Result)
	}
	syntax.Operands(e, f)
}

// paramIndex returns which parameter of the rule e is, or -1.
func paramIndex(rule *syntax.Rule, e syntax.Expr) int {
	name, ok := e.(*syntax.Name)
	return slices.IndexFunc(rule.Params, func(p *syntax.Param) bool { return ok && p.Name.Text == name.Text })
}

func occurrences(rule *syntax.Rule, param int, e syntax.Expr) (count int) {
	if paramIndex(rule, e) == param {
		return 1
	}
	parts(e, func(part *syntax.Expr) { count += occurrences(rule, param, *part) })
	return count
}

func (m *match) matches(pattern syntax.Expr, place *syntax.Expr) bool {
	e := *place
	if i := paramIndex(m.rule, pattern); i >= 0 {
		switch e.(type) {
		case *syntax.Colon, *syntax.Spread, *syntax.NamedArg:
			return false
		}
		m.places[i] = append(m.places[i], place)
		literally := &match{rule: &syntax.Rule{}}
		return len(m.places[i]) == 1 || literally.matches(*m.places[i][0], place)
	}
	if reflect.TypeOf(pattern) != reflect.TypeOf(e) || label(pattern) != label(e) {
		return false
	}
	if name, ok := e.(*syntax.Name); ok {
		m.names = append(m.names, name)
	}
	var wanted, found []*syntax.Expr
	syntax.Operands(pattern, func(p *syntax.Expr) { wanted = append(wanted, p) })
	syntax.Operands(e, func(p *syntax.Expr) { found = append(found, p) })
	return slices.EqualFunc(wanted, found, func(want, got *syntax.Expr) bool { return m.matches(*want, got) })
}

// label returns what tells two nodes of one type apart, other than their operands.
func label(e syntax.Expr) any {
	switch e := e.(type) {
	case *syntax.Name:
		return e.Text
	case *syntax.IntLit:
		return e.Value
	case *syntax.FloatLit:
		return syntax.FloatLit{Value: e.Value, Imaginary: e.Imaginary}
	case *syntax.StringLit:
		return e.Value
	case *syntax.Unary:
		return e.Op
	case *syntax.Binary:
		return e.Op
	case *syntax.Assign:
		return e.Op
	case *syntax.Field:
		return e.Name
	case *syntax.NamedArg:
		return e.Name
	case *syntax.Fault, *syntax.Lambda, *syntax.Annotated, *syntax.TypeLit, *syntax.TypeTest:
		return e.Span().Text()
	}
	return nil
}

// instantiate copies a part of the rule, with the matched operands in place of its parameters.
func (m *match) instantiate(template syntax.Expr) syntax.Expr {
	var substitute func(*syntax.Expr)
	substitute = func(place *syntax.Expr) {
		i := paramIndex(m.rule, *place)
		if i < 0 {
			parts(*place, substitute)
		} else if *place = *m.places[i][0]; isTrivial(*place) {
			*place = clone(*place)
		}
	}
	result := clone(template)
	substitute(&result)
	return result
}

// clone copies a piece of unresolved syntax.
func clone[T any](node T) T {
	deepen(reflect.ValueOf(&node).Elem())
	return node
}

// deepen replaces all that v refers to by copies.
func deepen(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[source.Span](), v.IsZero():
	case kind == reflect.Struct:
		for i := range v.NumField() {
			deepen(v.Field(i))
		}
	case kind == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			deepen(v.Index(i))
		}
	case kind == reflect.Pointer, kind == reflect.Interface:
		copied := reflect.New(v.Elem().Type())
		copied.Elem().Set(v.Elem())
		deepen(copied.Elem())
		if kind == reflect.Interface {
			copied = copied.Elem()
		}
		v.Set(copied)
	}
}
