package lower

import (
	"errors"
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// callBuiltin translates a call of a function that is written in Go, with as many arguments as it takes.
func (l *lowerer) callBuiltin(fn *value.Builtin, all arguments) symbol {
	name, args := fn.Name, all.values
	if name == "real" {
		if part := l.realPartOf(args[0]); part != nil {
			return part
		}
	}
	if elementwise := numeric.Lookup(name); elementwise != nil {
		if least, _ := elementwise.Arity(); len(args) >= least {
			return l.apply(elementwise, args...)
		}
	}
	switch name {
	case "zeros", "uninit":
		return l.newArrayOf(value.NumberOf(l.Scalar), l.dims(name+": ", args))
	case "czeros":
		return l.newArrayOf(value.NumberOf(value.ComplexOf(l.Scalar)), l.dims(name+": ", args))
	case "ones":
		return l.generated(name, args, func(*ir.Value) number { return l.cast(l.int(1), l.Scalar) })
	case "rand":
		return l.random(name, numeric.Uniform, args)
	case "randn":
		return l.random(name, numeric.Normal, args)
	case "rng":
		return l.reseed(args[0])
	case "argsort":
		return l.argsort(fn, args)
	case "size":
		return l.size(args)
	case "numel":
		return l.intOf(l.count(l.extents(args[0])))
	case "isempty":
		return numeric.FromBool(l.b, l.b.Or(l.b.Eq(l.count(l.extents(args[0])), l.b.Int(0)), l.isNull(args[0])))
	case "copy", "deepcopy", "reshape", "squeeze":
		return l.rearrange(name, args)
	case "sum", "prod", "mean":
		return l.accumulate(name, args)
	case "min", "max":
		return l.extreme(name, args)
	case "dotprod":
		return l.dotProduct(name, args)
	case "any":
		return l.anyOf(l.numericArgument(name, args[0]))
	case "all":
		return l.allOf(l.numericArgument(name, args[0]))
	case "fft1", "fft2", "fft3", "ifft1", "ifft2", "ifft3", "irealfft1", "irealfft2", "irealfft3":
		return l.transform(fn, args)
	case "sort":
		if sorted := l.sortedFew(args); sorted != nil {
			return sorted
		}
	case "__percentiles":
		if picked := l.percentilesOfFew(args); picked != nil {
			return picked
		}
	case "cast":
		return l.castTo(args[0], l.typeArgument(name, args[1]))
	case "new":
		return l.zero(l.typeArgument(name, args[0]), 0)
	case "ndims":
		return l.rank(fn, args[0])
	case "type", "isscalar", "isvector", "ismatrix", "isreal", "iscomplex", "maxvalue", "minvalue":
		return l.inspect(fn, args)
	case "assert":
		return l.raiseUnless(fn, l.truth(args[0]), args)
	case "error":
		return l.raiseUnless(fn, l.b.Bool(false), args)
	case "unassert":
		return nil
	case "parallel_do", "serial_do":
		return l.startKernel(all, name == "serial_do")
	case "shared", "shared_zeros":
		return l.sharedArray(args)
	}
	if op := builtin.Factorisation(name); op != nil {
		return l.factorise(fn, op, args)
	}
	if results := builtin.PrimitiveResults(name); results > 0 {
		return l.callPrimitive(fn, args, results)
	}
	return l.callHost(fn, args)
}

func (l *lowerer) isNull(s symbol) *ir.Value {
	if box, ok := s.(boxedObject); ok {
		return l.b.Not(box.present)
	}
	return l.b.Bool(isNull(s))
}

func (l *lowerer) typeArgument(name string, s symbol) *value.Type {
	c, _ := s.(constant)
	if c.Type() == nil {
		l.refuse("it calls %s without a type", name)
	}
	return c.Type()
}

func (l *lowerer) castTo(s symbol, t *value.Type) symbol {
	if _, isArray := s.(tensor); isArray && t.Kind == value.NumberType {
		t = value.ArrayOf(t, syntax.AnyExtent)
	}
	return l.convert(s, t, func(err error) error { return fmt.Errorf("cast: %w", err) })
}

// inspect calls a function that looks only at types and ranks, on stand-ins for its arguments.
func (l *lowerer) inspect(fn *value.Builtin, args []symbol) symbol {
	values := mapped(args, (&blanks{l: l}).value)
	if fn.Name == "isvector" {
		if extents := l.settled(l.extents(args[0])); len(extents) == 2 && values[0].IsIndexable() {
			return numeric.FromBool(l.b, l.b.Or(l.isOne(extents[0]), l.isOne(extents[1])))
		}
	}
	if fn.Name == "type" || fn.Name == "ismatrix" {
		values[0] = l.specimen(args[0])
	}
	if len(args) > 1 && !isConstant(args[1]) {
		l.refuse("it calls %s with a type that changes", fn.Name)
	}
	result, err := fn.Call(l.Thread, values)
	l.must(err)
	return l.known(result, "")
}

// rank implements ndims, with an answer for each way that the extents may turn out.
func (l *lowerer) rank(fn *value.Builtin, s symbol) symbol {
	if _, isNumber := s.(number); isNumber || !l.isData(s) {
		return l.inspect(fn, []symbol{s})
	}
	extents := l.extents(s)
	rank := l.b.Select(l.isOne(extents[0]), l.b.Int(1), l.b.Int(2))
	for d := 2; d < len(extents); d++ {
		rank = l.b.Select(l.isOne(extents[d]), rank, l.b.Int(d+1))
	}
	return l.intOf(rank)
}

func isConstant(s symbol) bool {
	_, ok := s.(constant)
	return ok
}

// generated returns an array of scalars whose extents are the arguments, and whose elements follow from their offsets.
func (l *lowerer) generated(name string, args []symbol, element func(offset *ir.Value) number) tensor {
	h := arrayHeader{elem: l.Scalar, extents: l.normalised(l.dims(name+": ", args))}
	l.requireSize(h.elem, h.extents)
	return l.compute(h, recipe{flat: true, element: func(p *position) number { return element(l.offsetOf(p, h.extents)) }})
}

// random takes numbers from the run's one stream, in the order that the interpreter would.
func (l *lowerer) random(name string, distribution *numeric.Distribution, args []symbol) symbol {
	seed, place := l.randomState()
	stream, first, count := l.b.Load(seed), l.b.Load(place), l.b.Int(1)
	draw := func(offset *ir.Value) number {
		return numeric.Real(distribution.Build(l.b, ir.ValueOf(l.Scalar), stream, l.b.Add(first, offset)))
	}
	var result symbol
	if len(args) == 0 {
		result = draw(l.b.Int(0))
	} else {
		t := l.generated(name, args, draw)
		if z, ok := t.(*lazy); ok {
			z.work = mathCost
		}
		result, count = t, l.count(t.header().extents)
	}
	l.b.Store(place, l.b.Add(first, count))
	return result
}

func (l *lowerer) size(args []symbol) symbol {
	extents := l.extents(args[0])
	if len(args) == 1 {
		return l.vector(array.Int32, mapped(l.settled(extents), l.intOf))
	}
	extent := func(s symbol) number {
		n, ok := s.(number)
		if !ok || n.Elem.IsComplex() {
			l.refuse("it calls size with %s", l.formOf(s))
		}
		d, result := l.indexOf(n), l.b.Int(1)
		l.wantConstant(d)
		l.require(l.b.Le(l.b.Int(0), d), func(fill *blanks) error {
			return fmt.Errorf("size: dimensions count from 0, so there is no dimension %d", fill.int(d))
		})
		for k, candidate := range extents {
			result = l.b.Select(l.b.Eq(d, l.b.Int(k)), candidate, result)
		}
		return l.intOf(result)
	}
	if t, ok := args[1].(tensor); ok {
		return l.vector(array.Int32, mapped(l.spread(t), extent))
	}
	return extent(args[1])
}

// rearrange implements the functions that copy an array in row-major order.
func (l *lowerer) rearrange(name string, args []symbol) symbol {
	_, isNumber := args[0].(number)
	if name != "reshape" && (isNumber || name == "copy" && isShort(args[0])) {
		return args[0]
	}
	if o := (&blanks{l: l}).value(args[0]).Object(); name == "copy" && o != nil && o.Class != nil && o.Class.Def.Kind != syntax.DynamicClass {
		return l.newObject(o.Class, mapped(o.Names, func(field string) symbol {
			return l.field(&syntax.Field{Located: syntax.Located{At: l.node.Span()}, Name: field}, args[0])
		}))
	}
	t := l.numericArgument(name, args[0])
	extents := t.header().extents
	switch name {
	case "squeeze":
		extents = slices.DeleteFunc(slices.Clone(extents), func(extent *ir.Value) bool { return l.is(l.isOne(extent), false) })
	case "reshape":
		own := l.count(extents)
		extents = l.dims("reshape: ", args[1:])
		l.requireSize(array.Uint8, extents)
		l.require(l.b.Eq(own, l.count(extents)), func(fill *blanks) error {
			return fmt.Errorf("reshape: %s has %d elements, but the size %s has %d",
				fill.describe(args[0]), fill.int(own), fill.shape(extents), fill.int(l.count(extents)))
		})
	}
	return l.reshaped(t, l.normalised(extents))
}

// raiseUnless implements assert and error. A message that a failure cannot carry is left to the interpreter.
func (l *lowerer) raiseUnless(fn *value.Builtin, holds *ir.Value, args []symbol) symbol {
	prefix, message := "", args
	if fn.Name == "assert" {
		if prefix, message = "assertion failed: ", args[1:]; len(message) == 0 {
			prefix = "assertion failed"
		}
		args = slices.Concat([]symbol{l.int(0)}, message)
	}
	if _, ok := (&blanks{l: l}).text(message); !ok {
		l.b.When(l.b.Not(holds), func() {
			l.reach(func() { l.service(args, nil, fn.Call) })
			l.b.Unreachable()
		})
		l.goOn()
		return nil
	}
	l.require(holds, func(fill *blanks) error {
		text, _ := fill.text(message)
		return errors.New(prefix + text)
	})
	return nil
}
