package builtin

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/linalg"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// KernelsKey is the key under which a thread's State holds the *linalg.Kernels. Without them, factorisations are plain Go.
type KernelsKey struct{}

// Factorisation returns the operation of package linalg behind a name, or nil. Only package stdlib calls these functions.
func Factorisation(name string) *linalg.Operation {
	operations := linalg.Operations()
	if i := slices.IndexFunc(operations, func(op linalg.Operation) bool { return name == "__"+op.Name }); i >= 0 {
		return &operations[i]
	}
	return nil
}

func factorisationRows() (rows []row) {
	for _, op := range linalg.Operations() {
		parameters := [...]string{1: "(A: numbers)", 2: "(A: numbers, B: numbers)"}[op.Operands]
		rows = append(rows, row{signature: "__" + op.Name + parameters, run: func(c call) (value.Value, error) { return c.factorise(&op) }})
	}
	return rows
}

func (c call) factorise(op *linalg.Operation) (_ value.Value, err error) {
	isComplex := slices.ContainsFunc(c.args, func(v value.Value) bool { return !isReal(v) })
	operands := make([]*array.Array, len(c.args))
	for i := range operands {
		a := c.array(i)
		if a.Elem().IsInteger() || a.Elem().IsComplex() != isComplex {
			if a, err = withParts(a, linalg.Alike.Elem(array.Float64, isComplex)); err != nil {
				return none, err
			}
		}
		operands[i] = a
	}
	solver := stateOf(c.Thread, func() *linalg.Solver {
		kernels, _ := c.State(KernelsKey{}, func() any { return nil }).(*linalg.Kernels)
		return &linalg.Solver{Kernels: kernels}
	})
	arrays, err := solver.Run(c.Context(), op, c.Scalar(), operands...)
	if err != nil {
		return none, err
	}
	if len(arrays) == 1 {
		return value.OfArray(arrays[0]), nil
	}
	results := make([]value.Value, len(arrays))
	for i, a := range arrays {
		results[i] = value.OfArray(a)
	}
	return value.Tuple(results...), nil
}
