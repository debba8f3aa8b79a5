package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Check returns the first rule of the IR that m breaks, naming the function and the operation.
func Check(m *Module) error {
	if len(m.Funcs) == 0 {
		return errors.New("the module has no entry function")
	}
	members := map[*Func]bool{}
	for _, f := range m.Funcs {
		if f.Body == nil {
			return &Violation{Func: f, Reason: "it has no body"}
		}
		members[f] = true
	}
	for _, f := range m.Funcs {
		c := checker{f: f, members: members, visible: make([]*Value, f.NumValues()), defined: make([]bool, f.NumValues())}
		if err := c.block(f.Body, nil); err != nil {
			return err
		}
	}
	return checkParallelism(m)
}

// Violation is the error of Check.
type Violation struct {
	Func   *Func
	Value  *Value // nil if the function as a whole is at fault
	Reason string
}

func (e *Violation) Error() string {
	if e.Value == nil {
		return fmt.Sprintf("function %s: %s", e.Func.Name, e.Reason)
	}
	return fmt.Sprintf("function %s: `%s`: %s", e.Func.Name, describe(e.Func, e.Value), e.Reason)
}

var errWrongShape = errors.New("it has the wrong number of operands, blocks or parameters")

type checker struct {
	f       *Func
	members map[*Func]bool
	visible []*Value // by ID
	defined []bool   // by ID
}

func (c *checker) blame(v *Value, err error) error {
	if err == nil {
		return nil
	}
	return &Violation{c.f, v, err.Error()}
}

func (c *checker) block(b *Block, owner *Value) error {
	if err := c.enter(b, owner); err != nil {
		return c.blame(owner, err)
	}
	for _, v := range b.Values {
		if v.Op < OpConst || v.Op >= opCount {
			return c.blame(owner, errors.New("its block lists something that is not an operation"))
		}
		if err := c.operation(v, b); err != nil {
			return err
		}
	}
	if err := c.operation(b.End, b); err != nil {
		return err
	}
	c.hide(b.Params)
	c.hide(b.Values)
	return nil
}

func (c *checker) enter(b *Block, owner *Value) error {
	var parent *Block
	depth := 0
	if owner != nil {
		parent, depth = owner.Block, owner.Block.Depth+1
	}
	switch {
	case b.Owner != owner || b.Parent != parent || b.Depth != depth:
		return errors.New("its block has the wrong owner, parent or depth")
	case b.End == nil || b.End.Op < OpYield || b.End.Op > OpUnreachable:
		return errors.New("its block has no terminator")
	}
	for _, param := range b.Params {
		if param.Op != OpParam || !isPassable(param.Type) {
			return fmt.Errorf("a %s of type %s cannot be a parameter", param.Op, param.Type)
		}
		if err := c.define(param, b); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) define(v *Value, b *Block) error {
	switch {
	case v.Block != b:
		return fmt.Errorf("the %s does not name the block that holds it", v.Op)
	case int(v.ID) >= len(c.defined) || c.defined[v.ID]:
		return fmt.Errorf("the %s is defined twice, or its ID is not its own", v.Op)
	}
	c.defined[v.ID], c.visible[v.ID] = true, v
	return nil
}

func (c *checker) hide(values []*Value) {
	for _, v := range values {
		c.visible[v.ID] = nil
		c.hide(v.Results)
	}
}

func (c *checker) operation(v *Value, b *Block) error {
	if err := c.head(v, b); err != nil {
		return c.blame(v, err)
	}
	for _, inner := range v.Blocks {
		if err := c.block(inner, v); err != nil {
			return err
		}
	}
	for _, result := range v.Results {
		if result.Op != OpResult || result.Owner != v || !isPassable(result.Type) {
			return c.blame(v, errors.New("a result lacks its type or its owner"))
		}
		if err := c.define(result, b); err != nil {
			return c.blame(v, err)
		}
	}
	return nil
}

// head checks all of an operation but the contents of its blocks.
func (c *checker) head(v *Value, b *Block) error {
	if !hasShape(v) {
		return errWrongShape
	}
	for k, arg := range v.Args {
		if int(arg.ID) >= len(c.visible) || c.visible[arg.ID] != arg {
			return fmt.Errorf("operand %d is not defined here", k+1)
		}
	}
	if err := c.define(v, b); err != nil {
		return err
	}
	if err := checkTypes(v); err != nil {
		return err
	}
	if b.Owner != nil && b.Owner.Op == OpAtomic && v.Op >= OpVar && v.Op <= OpService {
		return errors.New("the block of an atomic only computes")
	}
	return c.flow(v)
}

// flow checks that values passed from one place to another have the types expected there.
func (c *checker) flow(v *Value) error {
	args, results := TypesOf(v.Args), TypesOf(v.Results)
	switch v.Op {
	case OpYield:
		switch owner := v.Block.Owner; {
		case owner == nil:
			return match("the values", args, c.f.Results)
		case owner.IsLoop():
			return match("the values", args, TypesOf(owner.Carried()))
		default:
			return match("the values", args, TypesOf(owner.Results))
		}
	case OpBreak:
		return checkBreak(v)
	case OpCall:
		if !c.members[v.Callee()] {
			return errors.New("the callee is not in the module")
		}
		return errors.Join(match("the arguments", args, TypesOf(v.Callee().Body.Params)), match("the results", results, v.Callee().Results))
	case OpSet:
		if loop := enclosing(v, (*Value).IsThreads); loop != nil && !loop.Body().Defines(v.Args[0]) {
			return errors.New("threads cannot assign a variable from outside their loop")
		}
	case OpService, OpExit:
		return nil
	case OpIf:
		return match("the parameters", TypesOf(slices.Concat(v.Blocks[0].Params, v.Blocks[1].Params)), nil)
	case OpScope:
		return match("the parameters", TypesOf(v.Body().Params), nil)
	case OpAtomic:
		element := []Type{elementOfFirst(v)}
		return errors.Join(match("the parameters", TypesOf(v.Body().Params), element), match("the results", results, element))
	case OpFor:
		return errors.Join(match("the parameters", TypesOf(v.Body().Params), args[1:]), match("the results", results, args[2:]), checkCarried(v))
	case OpLoop:
		return errors.Join(match("the parameters", TypesOf(v.Body().Params), args), match("the results", results, nil))
	}
	return match("the results", results, nil)
}

func match(what string, got, want []Type) error {
	if slices.Equal(got, want) {
		return nil
	}
	return fmt.Errorf("%s are (%s), but must be (%s)", what, join(got, Type.String), join(want, Type.String))
}

func checkBreak(v *Value) error {
	for b := v.Block; b.Owner != nil; b = b.Parent {
		switch {
		case b.Owner == v.Owner && b.Owner.Op == OpScope:
			return match("the values", TypesOf(v.Args), TypesOf(v.Owner.Results))
		case isUnordered(b.Owner):
			return errors.New("it leaves a parallel loop")
		}
	}
	return errors.New("it is not inside the scope that it leaves")
}

func checkCarried(loop *Value) error {
	for _, carried := range loop.Carried() {
		if loop.IsThreads() {
			return errors.New("threads carry no values")
		}
		switch op := carried.Reduction(); op {
		case OpInvalid:
		case OpAdd, OpMul, OpMin, OpMax, OpLesser, OpGreater, OpAnd, OpOr, OpXor:
			if !signatures[op].operands[0].admits(carried.Type, carried) {
				return fmt.Errorf("%s cannot reduce %s", op, carried.Type)
			}
		default:
			return errors.New("a carried value names an operation that is no reduction")
		}
	}
	return nil
}

func isUnordered(v *Value) bool { return v.Op == OpFor && v.Schedule() >= Parallel }

// enclosing returns the innermost construct around v that matches, or nil.
func enclosing(v *Value, matches func(*Value) bool) *Value {
	for b := v.Block; b.Owner != nil; b = b.Parent {
		if matches(b.Owner) {
			return b.Owner
		}
	}
	return nil
}

// checkParallelism checks where services and barriers run, through calls too.
func checkParallelism(m *Module) error {
	outsideThreads := func(v *Value) bool { return enclosing(v, (*Value).IsThreads) == nil }
	serves := reaching(m, OpService, func(*Value) bool { return true })
	waits := reaching(m, OpBarrier, outsideThreads)
	for k, f := range m.Funcs {
		for v := range f.Body.All() {
			switch {
			case serves(v) && enclosing(v, isUnordered) != nil:
				return &Violation{f, v, "a service cannot run inside a parallel loop"}
			case !waits(v):
			case k == 0 && outsideThreads(v):
				return &Violation{f, v, "a barrier must be inside a threads loop"}
			case inImperfectNest(v):
				return &Violation{f, v, "the threads loops around a barrier must form a perfect nest"}
			}
		}
	}
	return nil
}

func inImperfectNest(v *Value) bool {
	inner := enclosing(v, (*Value).IsThreads)
	outer := inner
	for outer != nil && outer.Block.Owner != nil && outer.Block.Owner.IsThreads() {
		outer = outer.Block.Owner
	}
	return outer != nil && !slices.Contains(outer.ThreadNest(), inner)
}

// reaching returns a test for whether a value is op, or a call that leads to one through values that count.
func reaching(m *Module, op Op, counts func(*Value) bool) func(*Value) bool {
	callers, reaches := map[*Func][]*Func{}, map[*Func]bool{}
	var pending []*Func
	for _, f := range m.Funcs {
		for v := range f.Body.All() {
			if v.Op == op && counts(v) {
				pending = append(pending, f)
			} else if v.Op == OpCall && counts(v) {
				callers[v.Callee()] = append(callers[v.Callee()], f)
			}
		}
	}
	for i := 0; i < len(pending); i++ {
		if f := pending[i]; !reaches[f] {
			reaches[f] = true
			pending = append(pending, callers[f]...)
		}
	}
	return func(v *Value) bool { return v.Op == op || v.Op == OpCall && reaches[v.Callee()] }
}
