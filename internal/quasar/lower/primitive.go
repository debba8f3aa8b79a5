package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// callPrimitive has the interpreter run a function that gives so many vecs of scalars.
func (l *lowerer) callPrimitive(fn *value.Builtin, args []symbol, results int) symbol {
	form := &Form{Kind: ArrayForm, Elem: l.Scalar, Shape: []int{1, AnyExtent}}
	if results > 1 {
		form = &Form{Kind: TupleForm, Parts: slices.Repeat([]*Form{form}, results)}
	}
	return l.service(args, form, fn.Call)
}

func (l *lowerer) argsort(fn *value.Builtin, args []symbol) symbol {
	h := arrayHeader{elem: array.Int32, extents: l.numericArgument(fn.Name, args[0]).header().extents}
	return &dense{h, l.service(args, arrayForm(&h), fn.Call).(*dense).buffer}
}

// randomState returns the places of the run's stream of random numbers and of its count.
func (l *lowerer) randomState() (stream, drawn ir.Place) {
	if l.parallel != nil {
		l.revise(&l.parallel.inOrder)
	}
	state := l.known(value.OfArray(builtin.RandomState(l.Thread)), randomState).(*dense)
	return l.placeAt(state, &position{offset: l.b.Int(0)}), l.placeAt(state, &position{offset: l.b.Int(1)})
}

// reseed implements rng.
func (l *lowerer) reseed(s symbol) symbol {
	seed, ok := s.(number)
	if !ok || seed.Elem.IsComplex() {
		l.refuse("it calls rng with %s", l.formOf(s))
	}
	stream, drawn := l.randomState()
	l.b.Store(stream, l.cast(seed, array.Int32).Re)
	l.b.Store(drawn, l.b.Int(0))
	return nil
}
