package interp

import (
	"fmt"

	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/check"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// expr compiles an expression whose value goes to a place, or nowhere. Unless single is set, it may have several values or none.
// Only the last instruction on each path stores to a variable that is given as the place.
func (c *compiler) expr(e syntax.Expr, result place, single bool) {
	inside := c.offered
	offer := c.offering(e, result)
	c.node(e, result, single)
	c.offered = inside
	c.join(offer)
}

// literal returns the value of an expression that is a constant, or the zero Value.
func (c *compiler) literal(e syntax.Expr) (v value.Value) {
	switch e := e.(type) {
	case *syntax.IntLit:
		return value.Int(int(e.Value))
	case *syntax.FloatLit:
		if e.Imaginary {
			return value.Complex(value.ComplexOf(c.options.Scalar), complex(0, e.Value))
		}
		return value.Scalar(c.options.Scalar, e.Value)
	case *syntax.StringLit:
		return value.String(e.Value)
	case *syntax.Null:
		return value.Null
	case *syntax.Unary:
		if n, ok := e.X.(*syntax.IntLit); ok && e.Op == syntax.Negate {
			return value.Int(-int(n.Value))
		}
	case *syntax.Name:
		if n, ok := builtin.Constant(e.Text, c.options.Scalar); ok && e.Binding.Scope == syntax.Library {
			return n
		}
	}
	return v
}

func (c *compiler) node(e syntax.Expr, result place, single bool) {
	if v := c.literal(e); v.IsDefined() {
		c.move(result, operand{c.constant(v), e})
		return
	}
	switch e := e.(type) {
	case *syntax.Name:
		c.name(e, result)
	case *syntax.Fault:
		c.do(func(f *frame) { f.t.raise(e.At, e.Problem) })
	case *syntax.Interpolation:
		c.operation(e, opGeneral, result, e.Parts, func(f *frame, parts []value.Value) value.Value { return f.t.join(&e.At, parts...) })
	case *syntax.ArrayLit:
		c.arrayLit(e, result)
	case *syntax.CellLit:
		c.operation(e, opGeneral, result, e.Elems, func(f *frame, items []value.Value) value.Value {
			f.t.spend(&e.At, smallValue+valueSize*len(items))
			return f.t.cellOf(items)
		})
	case *syntax.Range:
		c.rangeLit(e, result)
	case *syntax.Unary:
		c.unary(e, result)
	case *syntax.Binary:
		c.binary(e, result)
	case *syntax.Assign:
		c.assign(e, result)
	case *syntax.Call:
		c.callExpr(e, result).single = single
	case *syntax.Index:
		c.index(e, result)
	case *syntax.Field:
		free := c.free
		owner := c.operand(e.X)
		c.free = free
		c.field(e, result, owner)
	case *syntax.Conditional:
		otherwise := c.condition(e.Cond)
		c.expr(e.Then, result, single)
		after := c.take()
		c.open = otherwise
		c.expr(e.Else, result, single)
		c.join(after)
	case *syntax.Sequence:
		c.sequence(e, result, single)
	case *syntax.Lambda:
		code := c.nested(e.Func)
		c.emit(e, opGeneral, result, nil, func(f *frame, _ []value.Value) value.Value {
			closure := f.newClosure(code)
			f.capture(closure)
			return value.OfFunction(closure)
		})
	default:
		c.withType(e, result)
	}
}

// withType compiles the expressions that contain a type.
func (c *compiler) withType(e syntax.Expr, result place) {
	switch e := e.(type) {
	case *syntax.Annotated:
		c.operation(e, opGeneral, result, []syntax.Expr{e.X}, c.converting(e))
	case *syntax.TypeLit:
		written := c.annotation(e.Type)
		c.emit(e, opGeneral, result, nil, func(f *frame, _ []value.Value) value.Value { return value.OfType(written.in(f)) })
	case *syntax.TypeTest:
		wanted := c.annotation(e.Type)
		c.operation(e, opGeneral, result, []syntax.Expr{e.X}, func(f *frame, x []value.Value) value.Value {
			return value.Bool(value.Fit(x[0], wanted.in(f)) < value.Narrowing)
		})
	default:
		panic(fmt.Sprintf("interp: %T at %s has no value", e, e.Span()))
	}
}

func (c *compiler) converting(e *syntax.Annotated) general {
	declared := c.annotation(e.Type)
	return func(f *frame, x []value.Value) value.Value {
		v, err := declared.convert(f, x[0])
		f.t.check(e.At, err)
		return v
	}
}

func (c *compiler) name(e *syntax.Name, result place) {
	switch e.Binding.Scope {
	case syntax.Library:
		meaning := &libraryName{text: e.Text}
		c.emit(e, opGeneral, result, nil, func(f *frame, _ []value.Value) value.Value { return meaning.in(f.t) })
	case syntax.Unknown:
		c.do(func(f *frame) { f.t.fail(resolve.Undefined(e)) })
	case syntax.Local:
		op := opMove
		if c.kernelOutput(e) >= 0 {
			op = opGeneral
		}
		c.emit(e, op, result, []operand{{placeOf(e.Binding), e}}, c.checkingOutput(e, check.Read, first))
	}
}

// libraryName looks up a name when it is first needed, since that may read a module.
type libraryName struct {
	text  string
	known value.Value
}

func (n *libraryName) in(t *thread) value.Value {
	if !n.known.IsDefined() {
		n.known = t.lookup(n.text)
	}
	return n.known
}

func (c *compiler) sequence(e *syntax.Sequence, result place, single bool) {
	if len(e.Exprs) == 0 {
		c.emit(e, opGeneral, result, nil, func(*frame, []value.Value) (none value.Value) { return none }).single = single
		return
	}
	last := len(e.Exprs) - 1
	for _, x := range e.Exprs[:last] {
		c.expr(x, nowhere, false)
	}
	c.expr(e.Exprs[last], result, single)
}
