package lower

import (
	"fmt"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// discard translates an expression whose value nothing reads.
func (l *lowerer) discard(e syntax.Expr) {
	l.discarded = e
	l.evaluate(e)
}

// value translates an expression that must have exactly one value.
func (l *lowerer) value(e syntax.Expr) symbol {
	s := first(l.evaluate(e))
	if s == nil {
		defer l.at(e)()
		l.failf("this gives no value")
	}
	if t, ok := s.(*lazy); ok && t.stored != nil {
		return t.stored
	}
	return s
}

func (l *lowerer) values(list []syntax.Expr) []symbol { return mapped(list, l.value) }

func (l *lowerer) failf(format string, args ...any) { l.must(fmt.Errorf(format, args...)) }

// evaluate translates an expression that may also have several values, or none.
func (l *lowerer) evaluate(e syntax.Expr) symbol {
	defer l.at(e)()
	switch e := e.(type) {
	case *syntax.Name:
		return l.name(e)
	case *syntax.IntLit:
		return l.int(int(e.Value))
	case *syntax.FloatLit:
		if e.Imaginary {
			return numeric.Const(l.b, numeric.Complex(l.Scalar, complex(0, e.Value)))
		}
		return numeric.Const(l.b, numeric.Float(l.Scalar, e.Value))
	case *syntax.StringLit:
		return constant{value.String(e.Value)}
	case *syntax.Null:
		return constant{value.Null}
	case *syntax.Fault:
		l.must(e.Problem)
	case *syntax.Interpolation:
		return l.joinText(l.values(e.Parts))
	case *syntax.ArrayLit:
		return l.arrayLiteral(e)
	case *syntax.CellLit:
		return l.newList(l.values(e.Elems))
	case *syntax.Range:
		return l.rangeLiteral(e)
	case *syntax.Unary:
		return l.unary(e.Op, l.value(e.X))
	case *syntax.Binary:
		if e.Op == syntax.And || e.Op == syntax.Or {
			return l.logical(e)
		}
		return l.binary(e.Op, numeric.BinaryOperator(e.Op, e.X, e.Y), l.value(e.X), l.value(e.Y))
	case *syntax.Assign:
		return l.assign(e)
	case *syntax.Call:
		return l.callExpr(e)
	case *syntax.Index:
		return l.index(e)
	case *syntax.Field:
		return l.field(e, l.value(e.X))
	case *syntax.Conditional:
		return l.branchOn(l.condition(e.Cond), l.frame.live.all,
			func() symbol { return l.evaluate(e.Then) }, func() symbol { return l.evaluate(e.Else) })
	case *syntax.Sequence:
		for _, step := range e.Exprs[:len(e.Exprs)-1] {
			l.discard(step)
		}
		return l.evaluate(e.Exprs[len(e.Exprs)-1])
	case *syntax.Lambda:
		return l.newClosure(e.Func)
	case *syntax.Annotated:
		return l.declared(l.value(e.X), e.Type, nil)
	case *syntax.TypeLit:
		return constant{value.OfType(l.typeOf(e.Type))}
	case *syntax.TypeTest:
		return l.bool(value.Fit(l.specimen(l.value(e.X)), l.typeOf(e.Type)) < value.Narrowing)
	}
	panic(fmt.Sprintf("lower: %T at %s has no value", e, e.Span()))
}

func (l *lowerer) bool(truth bool) number { return numeric.FromBool(l.b, l.b.Bool(truth)) }

func (l *lowerer) name(e *syntax.Name) symbol {
	unassigned := func(*blanks) error { return fmt.Errorf("`%s` is used before it has a value", e.Text) }
	if e.Binding.Scope == syntax.Local {
		switch s := l.read(l.frame.slots[e.Binding.Slot]).(type) {
		case nil:
		case *common:
			return l.readCommon(s)
		case partial:
			if _, hidden := l.Thread.Global(e.Text); hidden {
				l.refuse("`%s` is a variable on one path and from the library on another", e.Text)
			}
			l.require(s.bound, unassigned)
			return l.bound(s)
		default:
			return s
		}
	}
	if s := l.global(e.Text); s != nil {
		return s
	}
	if e.Binding.Scope == syntax.Local {
		l.fail(unassigned)
	}
	l.must(resolve.Undefined(e))
	return nil
}

// global returns what a name means in the library, or nil.
func (l *lowerer) global(name string) symbol {
	v, found := l.Thread.Global(name)
	if !found {
		return nil
	}
	return l.known(v, name)
}

func (l *lowerer) condition(e syntax.Expr) *ir.Value {
	s := l.value(e)
	defer l.at(e)()
	return l.truth(s)
}

func (l *lowerer) truth(s symbol) *ir.Value {
	switch s := s.(type) {
	case number:
		return numeric.Truth(l.b, s)
	case tensor:
		return numeric.Truth(l.b, l.allOf(s))
	case boxedObject:
		return s.present
	}
	if l.isCell(s) {
		l.refuse("a cell array is a condition")
	}
	truth, err := value.Truth(l.specimen(s))
	l.must(err)
	return l.b.Bool(truth)
}

func (l *lowerer) isCell(s symbol) bool {
	switch s := s.(type) {
	case *list, *boxedCell:
		return true
	case *Input:
		return s.Kind == value.CellKind
	}
	return false
}

func (l *lowerer) isData(s symbol) bool {
	switch s.(type) {
	case number, tensor:
		return true
	}
	return l.isCell(s)
}

func (l *lowerer) unary(op syntax.Op, x symbol) symbol {
	if op == syntax.Not && !l.isData(x) {
		return numeric.FromBool(l.b, l.b.Not(l.truth(x)))
	}
	return l.apply(numeric.Operator(op), x)
}

func (l *lowerer) logical(e *syntax.Binary) symbol {
	x, fn, stopsAt := l.value(e.X), numeric.Operator(e.Op), e.Op == syntax.Or
	if _, isArray := x.(tensor); isArray {
		return l.apply(fn, x, l.value(e.Y))
	}
	holds := l.b.Decide(l.truth(x))
	right := func() symbol {
		y := l.value(e.Y)
		if _, isArray := y.(tensor); isArray {
			return l.apply(fn, l.bool(!stopsAt), y)
		}
		return numeric.FromBool(l.b, l.truth(y))
	}
	if holds.IsConst() || assigns(e.Y) || l.frame.fn.At.File.Library {
		stop := func() symbol { return l.bool(stopsAt) }
		if stopsAt {
			return l.branchOn(holds, l.frame.live.all, stop, right)
		}
		return l.branchOn(holds, l.frame.live.all, right, stop)
	}
	return numeric.FromBool(l.b, l.shortCircuit(holds, stopsAt, func() *ir.Value {
		y, ok := right().(number)
		if !ok {
			l.refuse("`%s` gives a number on one path and an array on another", e.Op)
		}
		return numeric.Truth(l.b, y)
	}))
}

// shortCircuit returns the first truth value if it is stopsAt, and otherwise runs the second, which assigns nothing.
func (l *lowerer) shortCircuit(holds *ir.Value, stopsAt bool, second func() *ir.Value) *ir.Value {
	stop := func() []*ir.Value { return []*ir.Value{l.b.Bool(stopsAt)} }
	proceed := func() []*ir.Value {
		result := stop()
		l.reach(func() { result[0] = second() })
		return result
	}
	if !stopsAt {
		return l.b.If(holds, proceed, stop)[0]
	}
	return l.b.If(holds, stop, proceed)[0]
}

func assigns(e syntax.Expr) (found bool) {
	syntax.Walk(e, func(n syntax.Node) bool {
		_, isAssignment := n.(*syntax.Assign)
		found = found || isAssignment
		return !found
	})
	return found
}

func (l *lowerer) binary(op syntax.Op, fn *numeric.Func, x, y symbol) symbol {
	a, xIsArray := x.(tensor)
	b, yIsArray := y.(tensor)
	_, yIsNumber := y.(number)
	switch {
	case op == syntax.Mul && xIsArray && yIsArray && l.isProduct(a.header(), b.header()):
		return l.matrixProduct(a, b)
	case op == syntax.Pow && xIsArray && yIsNumber && l.isSquare(a.header().extents):
		return l.callLibrary(stdlib.MatrixPower, x, y)
	case l.isData(x) && l.isData(y):
		return l.apply(fn, x, y)
	case op == syntax.Add && (l.formOf(x).isString() || l.formOf(y).isString()):
		return l.joinText([]symbol{x, y})
	case op.IsComparison() && l.formOf(x).isString() && l.formOf(y).isString():
		return l.apply(fn, l.compareText(x, y), l.int(0))
	case op == syntax.Equal:
		return numeric.FromBool(l.b, l.same(x, y))
	case op == syntax.NotEqual:
		return numeric.FromBool(l.b, l.b.Not(l.same(x, y)))
	}
	l.fail(func(fill *blanks) error {
		return fmt.Errorf("cannot apply `%s` to %s and %s", op, fill.describe(x), fill.describe(y))
	})
	return nil
}

// same compares values of which one at least is neither a number nor an array.
func (l *lowerer) same(x, y symbol) *ir.Value {
	b := l.b
	p, q := l.specimen(x), l.specimen(y)
	if isNull(x) {
		x, y = y, x
	}
	left, isConstant := x.(constant)
	right, bothConstant := y.(constant)
	box, isBox := x.(boxedObject)
	switch {
	case isConstant && bothConstant:
		return b.Bool(sameConstant(left.Value, right.Value))
	case isBox && isNull(y):
		return b.Not(box.present)
	case x == y || p.Kind() != q.Kind():
		return b.Bool(x == y)
	}
	form := l.joinObjects(l.formOf(x), l.formOf(y))
	if form == nil {
		l.refuse("it compares %s and %s", value.Describe(p), value.Describe(q))
	}
	l.storesFields(form.Layout) // so that each object has one box
	address := func(s symbol) *ir.Value {
		box := l.boxOf(s, form.Layout)
		return l.wordOf(box.buffer, box.present)
	}
	return b.Eq(address(x), address(y))
}

// is decides a condition on shapes that picks between meanings. Device code takes an extent that may be 1 to be
// larger, which gives usual.
func (l *lowerer) is(condition *ir.Value, usual bool) bool {
	truth, known := l.decide(condition)
	if known {
		return truth
	}
	if !l.isDevice() {
		l.refuse("its meaning depends on a size that is computed as it runs")
	}
	return usual
}

func (l *lowerer) isOne(n *ir.Value) *ir.Value { return l.b.Eq(n, l.b.Int(1)) }

// areOnes returns whether every extent is 1.
func (l *lowerer) areOnes(extents []*ir.Value) *ir.Value {
	ones := l.b.Bool(true)
	for _, extent := range extents {
		ones = l.b.And(ones, l.isOne(extent))
	}
	return ones
}

// isVec returns whether an array has the rank 1.
func (l *lowerer) isVec(extents []*ir.Value) *ir.Value {
	return l.b.And(l.isOne(extents[0]), l.areOnes(extents[2:]))
}

// settled returns the extents that an array has as it runs: without 1s at the end.
func (l *lowerer) settled(extents []*ir.Value) []*ir.Value {
	for len(extents) > 2 && l.is(l.isOne(extents[len(extents)-1]), false) {
		extents = extents[:len(extents)-1]
	}
	return extents
}

// specimen returns a value with the type and the rank of a symbol.
func (l *lowerer) specimen(s symbol) value.Value {
	fill := &blanks{l: l}
	t, ok := s.(tensor)
	if !ok || isShort(s) {
		return fill.value(s)
	}
	shape := mapped(l.settled(t.header().extents), fill.int)
	if len(shape) == 2 && l.is(l.isOne(t.header().extents[0]), false) {
		shape[0] = 1
	}
	return value.OfArray(array.Hollow(t.header().elem, shape...))
}
