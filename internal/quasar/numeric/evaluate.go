package numeric

import (
	"slices"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// evaluator runs a builder's code on operands of fixed types.
type evaluator struct {
	program *kernel.Program
	result  array.Elem
	err     error // why the builder refused those types
}

func newEvaluator(elems []array.Elem, build func(b *ir.Builder, x []Term) (Term, error)) *evaluator {
	e := &evaluator{}
	e.program = kernel.NewProgram(func(b *ir.Builder) []*ir.Value {
		params := make([]Term, len(elems))
		for i, elem := range elems {
			params[i] = Param(b, elem)
		}
		var result Term
		if result, e.err = build(b, params); e.err != nil {
			return nil
		}
		e.result = result.Elem
		return result.Parts()
	})
	return e
}

func (e *evaluator) call(args ...Number) (Number, error) {
	if e.err != nil {
		return Number{}, e.err
	}
	var in [2 * MaxArgs]ir.Bits
	var out [2]ir.Bits
	count := 0
	for _, x := range args {
		in[count], in[count+1] = x.Re, x.Im
		if count++; x.Elem.IsComplex() {
			count++
		}
	}
	err := e.program.Run(in[:], out[:])
	return Number{e.result, out[0], out[1]}, err
}

// valueKinds bounds kindOf.
const valueKinds = int(array.Complex128-array.Int32) + 1

func kindOf(elem array.Elem) int { return int(ValueElem(elem) - array.Int32) }

// evaluators is a tree with a level for the type of each operand, and for a power one for the exponent.
// It grows without locks: a race at worst builds an evaluator twice.
type evaluators struct {
	evaluator atomic.Pointer[evaluator]
	children  atomic.Pointer[[valueKinds]evaluators]
	exponents atomic.Pointer[[simpleExponents]evaluators]
}

// lazy returns what p points at, which it creates on first use.
func lazy[T any](p *atomic.Pointer[T]) *T {
	if p.Load() == nil {
		p.CompareAndSwap(nil, new(T))
	}
	return p.Load()
}

// resolve returns the evaluator for the types of args and, if lastIsFixed, for the value of the last one.
func (f *Func) resolve(scalar array.Elem, args []Number, lastIsFixed bool) *evaluator {
	if len(args) > MaxArgs {
		return &evaluator{err: f.checkArity(len(args))}
	}
	node := &f.cache[scalar-array.Float32]
	for _, x := range args {
		node = &lazy(&node.children)[kindOf(x.Elem)]
	}
	isConstant := false
	if lastIsFixed && len(args) == 2 && f.domain&exponents != 0 {
		if k, simple := simpleExponent(args[1]); simple {
			node, isConstant = &lazy(&node.exponents)[k], true
		}
	}
	if e := node.evaluator.Load(); e != nil {
		return e
	}
	e := f.newEvaluator(scalar, args, isConstant)
	node.evaluator.Store(e)
	return e
}

func (f *Func) newEvaluator(scalar array.Elem, args []Number, lastIsConstant bool) *evaluator {
	elems := make([]array.Elem, len(args))
	for i, x := range args {
		elems[i] = x.Elem
	}
	return newEvaluator(elems, func(b *ir.Builder, x []Term) (Term, error) {
		if lastIsConstant {
			x[len(x)-1] = Const(b, args[len(x)-1])
		}
		return f.Build(b, scalar, x...)
	})
}

// Apply evaluates f. After the first call with the same types it allocates nothing.
func (f *Func) Apply(scalar array.Elem, args ...Number) (Number, error) {
	return f.resolve(scalar, args, true).call(args...)
}

// Result returns the type that f gives for values or elements of these types, or why it refuses them.
func (f *Func) Result(scalar array.Elem, elems ...array.Elem) (array.Elem, error) {
	args := make([]Number, len(elems))
	for i, elem := range elems {
		args[i].Elem = elem
	}
	e := f.resolve(scalar, args, false)
	return e.result, e.err
}

// Operand is an array or, if Array is nil, a number that stands for every element.
type Operand struct {
	Array  *array.Array
	Number Number
}

// Map applies f element by element. At least one operand is an array, and all arrays have as many elements.
// The result has the shape of the first.
func (f *Func) Map(scalar array.Elem, operands ...Operand) (*array.Array, error) {
	args := make([]Number, len(operands))
	for i, operand := range operands {
		if args[i] = operand.Number; operand.Array != nil {
			args[i].Elem = operand.Array.Elem()
		}
	}
	e := f.resolve(scalar, args, operands[len(operands)-1].Array == nil)
	return e.each(e.result, operands...)
}

// ConvertArray returns a copy of an array with another type of element.
func ConvertArray(a *array.Array, to array.Elem, mode Overflow) (*array.Array, error) {
	return conversion(a.Elem(), to, mode).each(to, Operand{Array: a})
}

// each stores the result for every element of the operands in a new array.
func (e *evaluator) each(elem array.Elem, operands ...Operand) (*array.Array, error) {
	if e.err != nil {
		return nil, e.err
	}
	model := operands[slices.IndexFunc(operands, func(o Operand) bool { return o.Array != nil })].Array
	result, err := array.New(elem, model.Shape()...)
	if err != nil {
		return nil, err
	}
	output := elements{elem, array.Overwrite[uint8](result)}
	err = e.program.RunEach(result.Len(), func(first int, args kernel.Columns) {
		for _, operand := range operands {
			args = operand.load(first, args)
		}
	}, func(first int, parts kernel.Columns) {
		for lane, re := range parts[0] {
			output.store(first+lane, Number{Re: re, Im: parts[len(parts)-1][lane]})
		}
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// load fills a column for each part of the operand, and returns those that remain.
func (o Operand) load(first int, columns kernel.Columns) kernel.Columns {
	n, input := o.Number, elements{}
	if o.Array != nil {
		input = elements{o.Array.Elem(), array.Read[uint8](o.Array)}
	}
	for lane := range columns[0] {
		if o.Array != nil {
			n = input.load(first + lane)
		}
		if columns[0][lane] = n.Re; n.Elem.IsComplex() {
			columns[1][lane] = n.Im
		}
	}
	if n.Elem.IsComplex() {
		return columns[2:]
	}
	return columns[1:]
}
