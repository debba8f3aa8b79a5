package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// reductionOf returns the one operation through which a loop's body updates its k-th carried value,
// provided that nothing else looks at it. Otherwise it returns OpInvalid.
func reductionOf(loop *ir.Value, k int) ir.Op {
	carried := loop.Carried()[k]
	if carried.IsBuffer() {
		return ir.OpInvalid
	}
	c := chain{links: map[*ir.Value]bool{carried: true}}
	if !c.follow(loop.Body()) || !c.closes(loop, k) {
		return ir.OpInvalid
	}
	for other := range loop.Carried() {
		if other != k && slices.ContainsFunc(loop.Arriving(other), c.has) {
			return ir.OpInvalid
		}
	}
	return c.op
}

// chain is the values that hold the running result of a reduction.
type chain struct {
	links map[*ir.Value]bool
	op    ir.Op
}

func (c *chain) has(v *ir.Value) bool { return c.links[v] }

// closes reports whether every path brings the running result to position k of a construct.
func (c *chain) closes(construct *ir.Value, k int) bool {
	return !slices.ContainsFunc(construct.Arriving(k), func(v *ir.Value) bool { return !c.has(v) })
}

func (c *chain) follow(block *ir.Block) bool {
	for _, v := range block.Values {
		switch {
		case len(v.Blocks) > 0:
			if !c.followConstruct(v) {
				return false
			}
		case slices.ContainsFunc(v.Args, c.has):
			if c.links[v] = c.extends(v); !c.links[v] {
				return false
			}
		}
	}
	return true
}

func (c *chain) followConstruct(v *ir.Value) bool {
	controls, outcomes := v.Args, v.Results
	if v.IsLoop() {
		controls, outcomes = v.Args[:len(v.Args)-len(v.Initial())], v.Carried()
		for k, initial := range v.Initial() {
			c.links[outcomes[k]] = c.has(initial)
		}
	}
	if slices.ContainsFunc(controls, c.has) || slices.ContainsFunc(v.Blocks, func(b *ir.Block) bool { return !c.follow(b) }) {
		return false
	}
	for k, outcome := range outcomes {
		linked := slices.ContainsFunc(v.Arriving(k), c.has)
		if linked && (v.Op == ir.OpAtomic || !c.closes(v, k)) || v.IsLoop() && linked != c.has(outcome) {
			return false
		}
		if v.Op != ir.OpLoop {
			c.links[v.Results[k]] = linked
		}
	}
	return true
}

// extends reports whether v, which uses the running result, is the next link.
func (c *chain) extends(v *ir.Value) bool {
	if v.Op == ir.OpSelect {
		return !c.has(v.Args[0]) && c.has(v.Args[1]) && c.has(v.Args[2])
	}
	if len(v.Args) != 2 || c.has(v.Args[0]) == c.has(v.Args[1]) {
		return false
	}
	op := combinerOf(v, c.has(v.Args[0]))
	if c.op == ir.OpInvalid {
		c.op = op
	}
	return op != ir.OpInvalid && op == c.op
}

// combinerOf returns the operation that merges partial results of the update v, whose running value
// is its first operand or else its second.
func combinerOf(v *ir.Value, runningFirst bool) ir.Op {
	switch v.Op {
	case ir.OpAdd, ir.OpMul, ir.OpMin, ir.OpMax, ir.OpAnd, ir.OpOr, ir.OpXor:
		return v.Op
	case ir.OpSub:
		if runningFirst {
			return ir.OpAdd
		}
	case ir.OpLesser, ir.OpGreater:
		if !runningFirst {
			return v.Op
		}
	}
	return ir.OpInvalid
}

// InnerReduction returns the loop to which a `for` hands all that it carries, and whose results it yields, or nil.
func InnerReduction(loop *ir.Value) *ir.Value {
	end := loop.Body().End
	if loop.Op != ir.OpFor || end.Op != ir.OpYield || len(end.Args) == 0 || end.Args[0].Op != ir.OpResult {
		return nil
	}
	inner := end.Args[0].Owner
	if inner.Op != ir.OpFor || !slices.Equal(inner.Results, end.Args) || !slices.Equal(inner.Initial(), loop.Carried()) {
		return nil
	}
	return inner
}
