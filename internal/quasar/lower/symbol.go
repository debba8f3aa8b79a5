package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// symbol stands for a Quasar value while code is generated. Symbols compare with ==, and nil is no value.
//
// It is a number, a tensor, an *Input, or one of the types below. An *Input in a variable has not been
// looked at yet; one that an expression gives is a function, an object or a cell array of the running program.
type symbol any

type number = numeric.Term

// constant is a string, a type, null or a built-in function.
type constant struct{ value.Value }

// opaque is a string that only the interpreter can look into, by its number.
type opaque struct{ handle *ir.Value }

// partial is a variable that has a value on some paths only.
type partial struct {
	bound *ir.Value
	value symbol
}

// closure is a function that the region itself defines.
type closure struct {
	fn       *syntax.Function
	captured []symbol
	outer    *activation // where names that were unbound at the definition are looked up
}

// overloads is several functions with one name.
type overloads struct{ funcs []symbol }

// tuple is the several results of a call.
type tuple struct{ results []symbol }

// record is an instance that the region makes, of a class whose fields it never changes.
type record struct {
	class  *value.Class
	fields []symbol
}

// boxedObject is an object in memory, or null where present is false.
type boxedObject struct {
	layout          *Layout
	buffer, present *ir.Value
}

// boxedCell is a cell array in memory.
type boxedCell struct {
	layout  *Layout
	buffer  *ir.Value
	extents []*ir.Value
}

// tensor is a numeric array: a *dense, a *lazy or a *small.
type tensor interface{ header() *arrayHeader }

// arrayHeader is what all arrays have. There are at least two extents, and none after those is the constant 1
// at the end; but one that is not constant may turn out to be 1.
type arrayHeader struct {
	elem    array.Elem
	extents []*ir.Value
	// steps is set if the array is a range of ints that nothing can have changed.
	steps *progression
}

func (h *arrayHeader) header() *arrayHeader { return h }

// dense is an array in memory.
type dense struct {
	arrayHeader
	buffer *ir.Value
}

// small is an array whose elements are in registers. It is immutable: a store makes another.
type small struct {
	arrayHeader
	items []number
	// short marks a vecN of device code, which is a value. Any other is a reference, and stays in
	// registers only while one variable alone could see a store.
	short  bool
	onHost bool
	kept   bool // a closure, cell or instance refers to it
	origin *decision
	loan
}

// progression is the numbers first + k*step for k below count.
type progression struct {
	first, step number
	count       *ir.Value
}

func first(s symbol) symbol {
	if t, ok := s.(*tuple); ok {
		return t.results[0]
	}
	return s
}

func isShort(s symbol) bool {
	v, ok := s.(*small)
	return ok && v.short
}

func isDense(s symbol) bool {
	_, ok := s.(*dense)
	return ok
}

func isLazy(s symbol) bool {
	_, ok := s.(*lazy)
	return ok
}

func isSmall(t tensor) bool {
	_, ok := t.(*small)
	return ok
}

func isNull(s symbol) bool { return s == constant{value.Null} }

// keep notes that something other than a variable refers to the symbols.
func keep(symbols []symbol) []symbol {
	for _, s := range symbols {
		if v, ok := s.(*small); ok {
			v.kept = true
		}
	}
	return symbols
}

// constantShape returns the extents if all are constants.
func constantShape(extents []*ir.Value) (shape []int, ok bool) {
	if slices.ContainsFunc(extents, func(e *ir.Value) bool { return !e.IsConst() }) {
		return nil, false
	}
	return mapped(extents, func(e *ir.Value) int { return int(e.Int) }), true
}

func mapped[T, U any](items []T, f func(T) U) []U {
	result := make([]U, len(items))
	for i, item := range items {
		result[i] = f(item)
	}
	return result
}

func (l *lowerer) int(n int) number { return numeric.Real(l.b.Int(n)) }

func (l *lowerer) ints(ns []int) []*ir.Value { return mapped(ns, l.b.Int) }
