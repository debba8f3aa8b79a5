package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// compiler turns the tree of one function into instructions.
type compiler struct {
	*function
	// open are the links that lead to the next instruction.
	open links
	// free is the first temporary that holds nothing.
	free  place
	known map[any]place // the constants

	blocks  int
	loops   []*loopExits
	nests   int // the statements around this one that call execute for their bodies
	returns links

	// offered reports that the expression being compiled is an operand of one that is offered whole.
	offered bool
	// copies reports that an operand may assign a variable, so that those before it cannot be read in place.
	copies bool
	// doubled counts the expressions around this one that are compiled twice.
	doubled int

	checked bool
	forced  *syntax.For // the loop that runs side by side because the one around it does
}

// link is a field of an instruction that says what follows it. The detour is that instruction, if it is one.
type link struct {
	to     **instruction
	detour *detour
}

type links []link

func linkOf(to **instruction) links { return links{{to: to}} }

func (l links) leadTo(in *instruction) {
	for _, link := range l {
		if *link.to = in; link.detour != nil && !link.detour.isOpen {
			link.detour.entries.leadTo(in)
		}
	}
}

// detour is an instruction that can be closed. Its entries then lead past it, so it costs nothing.
// One that is never open is a label: its next is always what follows at its place.
type detour struct {
	instruction
	entries links
	isOpen  bool
}

func (d *detour) setOpen(open bool) {
	d.isOpen = open
	d.entries.leadTo(d.target())
}

func (d *detour) target() *instruction {
	if d.isOpen {
		return &d.instruction
	}
	return d.next
}

// detour appends one that is closed.
func (c *compiler) detour(control func(*frame) *instruction) *detour {
	d := &detour{instruction: instruction{op: opControl, control: control}, entries: c.open}
	c.open = links{{&d.next, d}}
	return d
}

func (c *compiler) label() *detour { return c.detour(nil) }

// goTo leads some links to a label that lies behind.
func (d *detour) goTo(from links) {
	d.entries = append(d.entries, from...)
	from.leadTo(d.next)
}

// take returns the open links, for the caller to lead somewhere.
func (c *compiler) take() (open links) {
	open, c.open = c.open, nil
	return open
}

func (c *compiler) join(more links) { c.open = append(slices.Clip(c.open), more...) }

func (c *compiler) add(in *instruction) *instruction {
	c.open.leadTo(in)
	c.open = linkOf(&in.next)
	return in
}

// do appends an instruction that has no operands and no result.
func (c *compiler) do(work func(*frame)) {
	in := c.add(&instruction{op: opControl})
	in.control = func(f *frame) *instruction {
		work(f)
		return in.next
	}
}

// stop appends the end of what one call of execute runs, which then returns the value at a place.
func (c *compiler) stop(result place) { c.add(&instruction{op: opStop, a: result}) }

// emit appends the instruction of a node. The temporaries of its operands must have been given back, unless they are still needed.
func (c *compiler) emit(node syntax.Node, op opcode, result place, operands []operand, run general) *instruction {
	in := &instruction{op: op, result: result, operands: operands, general: run, dead: c.free, node: node, at: node.Span()}
	for i, p := range []*place{&in.a, &in.b, &in.c, &in.d}[:min(4, len(operands))] {
		*p = operands[i].place
	}
	if result == nowhere && op != opGeneral && op != opCall && op != opMethod && op != opSetField && op != opSetItem && op != opSetElement {
		in.result = c.temporary()
	}
	return c.add(in)
}

// operation is emit for an expression that is computed from all of some others.
func (c *compiler) operation(e syntax.Expr, op opcode, result place, exprs []syntax.Expr, run general) *instruction {
	free := c.free
	operands := c.operands(exprs...)
	c.free = free
	return c.emit(e, op, result, operands, c.checking(e, operands, run))
}

func (c *compiler) move(result place, from operand) {
	if result != from.place {
		c.emit(from.expr, opMove, result, []operand{from}, first)
	}
}

func first(_ *frame, operands []value.Value) value.Value { return operands[0] }

// temporary returns the first one that is free. It stays free until hold is called.
func (c *compiler) temporary() place {
	c.end = max(c.end, c.free+placeSize)
	return c.free
}

// hold takes the temporary that an expression has been put in. Setting c.free gives it back.
func (c *compiler) hold(e syntax.Expr) operand {
	o := operand{c.temporary(), e}
	c.free += placeSize
	return o
}

func (c *compiler) constant(v value.Value) place {
	key := any(v)
	if v.IsString() {
		key = v.Text()
	}
	at, known := c.known[key]
	if !known {
		const remembered = 1024 // a table of data repeats too little to pay for more
		c.constants = append(c.constants, v)
		if at = -place(len(c.constants)) * placeSize; len(c.known) < remembered {
			c.known[key] = at
		}
	}
	return at
}

// operand compiles an expression that has exactly one value, unless it can be read in place.
func (c *compiler) operand(e syntax.Expr) operand {
	if v := c.literal(e); v.IsDefined() {
		return operand{c.constant(v), e}
	}
	if name, ok := e.(*syntax.Name); ok && name.Binding.Scope == syntax.Local && !c.copies && c.kernelOutput(e) < 0 {
		return operand{placeOf(name.Binding), e}
	}
	c.expr(e, c.temporary(), true)
	return c.hold(e)
}

func (c *compiler) operands(exprs ...syntax.Expr) []operand {
	list := make([]operand, len(exprs))
	for i, e := range exprs {
		list[i] = c.operand(e)
	}
	return list
}

// root must be called before compiling some expressions that are part of no other.
func (c *compiler) root(exprs ...syntax.Expr) {
	c.copies = false
	for _, root := range exprs {
		syntax.Walk(root, func(n syntax.Node) bool {
			if assign, ok := n.(*syntax.Assign); ok && n != root {
				_, toField := assign.Target.(*syntax.Field)
				c.copies = c.copies || !toField
			}
			_, isLambda := n.(*syntax.Lambda)
			return !isLambda
		})
	}
}
