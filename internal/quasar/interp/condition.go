package interp

import (
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// exits are the ways out of a condition. If its value is an array, it takes the third, with that in the first free temporary.
type exits struct{ holds, fails, array links }

// condition compiles an expression that decides a branch. It returns the links of its failing, and leaves the others open.
func (c *compiler) condition(e syntax.Expr) links {
	ways := c.branch(e, false)
	if ways.array != nil {
		c.open = ways.array
		whole := c.test(operand{c.temporary(), e}, false)
		ways.holds, ways.fails = append(ways.holds, whole.holds...), append(ways.fails, whole.fails...)
	}
	c.open = ways.holds
	return ways.fails
}

// branch compiles a condition. If keepsArrays is set, it is an operand of a logical operator, which works on
// arrays element by element.
func (c *compiler) branch(e syntax.Expr, keepsArrays bool) (ways exits) {
	binary, _ := e.(*syntax.Binary)
	unary, _ := e.(*syntax.Unary)
	const maxDoubled = 3
	isLogical := binary != nil && (binary.Op == syntax.And || binary.Op == syntax.Or) && c.doubled < maxDoubled
	if !isLogical && (binary == nil || !binary.Op.IsComparison()) && (unary == nil || unary.Op != syntax.Not) {
		free := c.free
		x := c.operand(e)
		c.free = free
		return c.test(x, keepsArrays)
	}
	inside := c.offered
	offer := c.offering(e, nowhere)
	switch {
	case isLogical:
		ways = c.logicalBranch(binary)
	case binary != nil:
		ways = c.exitsOf(c.arithmetic(binary, nowhere), keepsArrays)
	default:
		ways = c.branch(unary.X, true)
		c.open = ways.array
		x := []operand{{c.temporary(), unary.X}}
		c.emit(e, opGeneral, c.temporary(), x, c.checking(e, x, c.applying(unary)))
		ways = exits{ways.fails, ways.holds, c.take()}
	}
	if c.offered = inside; offer != nil {
		c.open = offer
		compiled := c.test(operand{c.temporary(), e}, keepsArrays)
		ways = exits{append(ways.holds, compiled.holds...), append(ways.fails, compiled.fails...), append(ways.array, compiled.array...)}
	}
	return ways
}

func (c *compiler) test(x operand, keepsArrays bool) exits {
	return c.exitsOf(c.emit(x.expr, opTest, c.constant(value.Value{}), []operand{x}, first), keepsArrays)
}

// exitsOf makes a branch of the latest instruction.
func (c *compiler) exitsOf(in *instruction, keepsArrays bool) exits {
	ways := exits{holds: c.take(), fails: linkOf(&in.jump)}
	if in.branches = true; keepsArrays {
		in.result, ways.array = c.temporary(), linkOf(&in.other)
	}
	return ways
}

// undecided splits the exits of the left operand of && or || into those that settle the result, and those that do not.
func (ways exits) undecided(op syntax.Op) (settled, open links) {
	if op == syntax.And {
		return ways.fails, ways.holds
	}
	return ways.holds, ways.fails
}

func (c *compiler) logicalBranch(e *syntax.Binary) exits {
	left := c.branch(e.X, true)
	settled, open := left.undecided(e.Op)
	c.doubled++
	defer func() { c.doubled-- }()
	c.open = open
	ways := c.branch(e.Y, true)
	if e.Op == syntax.And {
		ways.fails = append(settled, ways.fails...)
	} else {
		ways.holds = append(settled, ways.holds...)
	}
	c.open = ways.array
	c.combine(e, c.temporary(), operand{c.constant(value.Bool(e.Op == syntax.And)), e.X}, operand{c.temporary(), e.Y})
	ways.array = c.take()

	// After an array on the left, the right operand is a value like any other, and has code of its own.
	free := c.free
	c.open = left.array
	x, y := c.hold(e.X), c.operand(e.Y)
	c.free = free
	c.combine(e, c.temporary(), x, y)
	ways.array = append(ways.array, c.take()...)
	return ways
}

// logical compiles && or || for its value.
func (c *compiler) logical(e *syntax.Binary, result place) {
	left := c.branch(e.X, true)
	settled, open := left.undecided(e.Op)
	c.open = settled
	c.move(result, operand{c.constant(value.Bool(e.Op == syntax.Or)), e})
	after := c.take()

	free := c.free
	c.open = open
	c.move(c.temporary(), operand{c.constant(value.Bool(e.Op == syntax.And)), e.X})
	c.join(left.array)
	x, y := c.hold(e.X), c.operand(e.Y)
	c.free = free
	c.combine(e, result, x, y)
	c.join(after)
}

// combine ends && or ||, whose left operand is an array, or else the int that leaves the result to the right one.
func (c *compiler) combine(e *syntax.Binary, result place, operands ...operand) {
	o := c.operator(e, e.Op, numeric.Operator(e.Op))
	c.emit(e, opGeneral, result, operands, c.checking(e, operands, func(f *frame, x []value.Value) value.Value {
		if x[0].IsIndexable() || x[1].IsIndexable() {
			return f.t.apply(&o.site, o.fn, x...)
		}
		return value.Bool(f.t.truth(&e.At, x[1]))
	}))
}
