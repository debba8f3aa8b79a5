package ir

import "slices"

// Body emits the contents of a block and returns what it yields. After a break or a certain failure, what
// it emits and returns is ignored.
type Body func() []*Value

// Reachable reports whether control can get to the operation that comes next.
func (b *Builder) Reachable() bool { return b.block.End == nil }

// terminate ends the current block. Later operations go to a block that nothing refers to.
func (b *Builder) terminate(op Op, args []*Value, scope *Value) {
	if !b.Reachable() {
		return
	}
	end := b.newValue(op, Void, args)
	end.Owner = scope
	b.block.End = end
	b.block = &Block{Parent: b.block, Depth: b.block.Depth + 1, End: end}
}

// Unreachable states that control never gets here.
func (b *Builder) Unreachable() { b.terminate(OpUnreachable, nil, nil) }

// Break leaves an enclosing scope with its results.
func (b *Builder) Break(scope *Value, results ...*Value) { b.terminate(OpBreak, results, scope) }

func (b *Builder) newBlock(owner *Value) *Block {
	block := &Block{Owner: owner, Parent: b.block, Depth: b.block.Depth + 1}
	owner.Blocks = append(owner.Blocks, block)
	return block
}

func (b *Builder) fill(block *Block, body Body) {
	outer, site, known := b.block, b.Site, b.facts.mark()
	b.block = block
	var yielded []*Value
	if body != nil {
		yielded = body()
	}
	b.Site = site
	b.terminate(OpYield, yielded, nil)
	b.block = outer
	b.facts.forget(known)
}

// attach appends a finished construct, after the pure values that were hoisted out of it.
func (b *Builder) attach(construct *Value, results []Type) []*Value {
	b.block.Values = append(b.block.Values, construct)
	return b.addResults(construct, results)
}

// If runs one of two bodies, either of which may be nil, and returns what it yields. If neither gets to
// its end there are no results, and what follows is unreachable.
func (b *Builder) If(condition *Value, then, otherwise Body) []*Value {
	return b.branch(condition, 0, then, otherwise)
}

// IfRare is If for a condition that seldom holds. It never becomes a selection. To keep costly pure work
// inside, Pin its inputs there.
func (b *Builder) IfRare(condition *Value, then, otherwise Body) []*Value {
	return b.branch(condition, 1, then, otherwise)
}

// When runs body only if the condition holds.
func (b *Builder) When(condition *Value, body func()) {
	b.If(condition, func() []*Value { body(); return nil }, nil)
}

func (b *Builder) branch(condition *Value, rare int64, then, otherwise Body) []*Value {
	if condition = b.Decide(condition); condition.IsConst() {
		if condition.IsFalse() {
			then = otherwise
		}
		if then == nil {
			return nil
		}
		return then()
	}
	v := b.newValue(OpIf, Void, []*Value{condition})
	v.Int = rare
	var yields [][]*Value
	for side, body := range []Body{then, otherwise} {
		block := b.newBlock(v)
		known := b.facts.mark()
		b.facts.learn(condition, side == 0)
		b.fill(block, body)
		b.facts.forget(known)
		if block.End.Op == OpYield {
			yields = append(yields, block.End.Args)
		}
	}
	switch len(yields) {
	case 0:
		b.attach(v, nil)
		b.Unreachable()
		return nil
	case 1:
		b.facts.learn(condition, v.Blocks[0].End.Op == OpYield)
		return b.joinResults(v, yields[0], yields[0])
	}
	if rare != 0 || len(v.Blocks[0].Values)+len(v.Blocks[1].Values) > 0 || b.needsMath(condition, slices.Concat(yields...)) {
		return b.joinResults(v, yields[0], yields[1])
	}
	selected := make([]*Value, len(yields[0]))
	for i := range selected {
		selected[i] = b.Select(condition, yields[0][i], yields[1][i])
	}
	return selected
}

// needsMath reports whether values come from an elementary function that was emitted after the condition,
// and so probably under it. The branch then stays, for a device to sink the function back into.
func (b *Builder) needsMath(condition *Value, pending []*Value) bool {
	const searched = 48
	for i := 0; i < min(len(pending), searched); i++ {
		if v := pending[i]; v.Op.IsPure() && v.ID > condition.ID && v.Block == b.block {
			if v.Op == OpMath {
				return true
			}
			pending = append(pending, v.Args...)
		}
	}
	return false
}

// joinResults attaches an `if`. A value that both sides yield from outside needs no result.
func (b *Builder) joinResults(v *Value, first, second []*Value) []*Value {
	results := b.attach(v, TypesOf(first))
	for i, result := range results {
		result.Range = first[i].Range.union(second[i].Range)
		if first[i] == second[i] && first[i].Block.Depth <= b.block.Depth {
			results[i] = first[i]
		}
	}
	return results
}

// Scope runs body, which may leave early through Break, and returns what it yields or breaks with.
func (b *Builder) Scope(results []Type, body func(scope *Value) []*Value) []*Value {
	v := b.newValue(OpScope, Void, nil)
	b.fill(b.newBlock(v), func() []*Value { return body(v) })
	return b.attach(v, results)
}

// Loop repeats body, which returns the next carried values, until it breaks out of an enclosing scope.
// What follows a Loop is unreachable.
func (b *Builder) Loop(initial []*Value, body func(carried []*Value) []*Value) {
	v := b.newValue(OpLoop, Void, initial)
	block := b.newBlock(v)
	for _, x := range initial {
		b.newParam(block, x.Type)
	}
	b.fill(block, func() []*Value { return body(slices.Clone(block.Params)) })
	b.attach(v, nil)
	b.Unreachable()
}

// While repeats body for as long as test gives true, and returns the carried values that failed the test.
func (b *Builder) While(initial []*Value, test func(carried []*Value) *Value, body func(carried []*Value) []*Value) []*Value {
	return b.Scope(TypesOf(initial), func(scope *Value) []*Value {
		b.Loop(initial, func(carried []*Value) []*Value {
			b.When(b.Not(test(carried)), func() { b.Break(scope, carried...) })
			return body(carried)
		})
		return nil
	})
}

// Counter describes a `for`: its i32 counter takes the values from Lo up to Hi, which is excluded.
type Counter struct {
	Lo, Hi   *Value
	Schedule Schedule
	// Reductions, if given, has for each carried value the operation that alone updates it, or OpInvalid.
	// A pass infers them otherwise; a parallel loop runs in order while it carries anything else.
	Reductions []Op
}

// CounterOf describes an existing `for`, with new bounds.
func CounterOf(loop, lo, hi *Value) Counter {
	c := Counter{Lo: lo, Hi: hi, Schedule: loop.Schedule()}
	for _, carried := range loop.Carried() {
		c.Reductions = append(c.Reductions, carried.Reduction())
	}
	return c
}

// For runs body for each count, passing on the values that it returns, and returns the last of them.
func (b *Builder) For(c Counter, initial []*Value, body func(i *Value, carried []*Value) []*Value) []*Value {
	if b.Le(c.Hi, c.Lo).IsTrue() {
		return slices.Clone(initial)
	}
	v := b.newValue(OpFor, Void, append([]*Value{c.Lo, c.Hi}, initial...))
	v.Int = int64(c.Schedule)
	block := b.newBlock(v)
	i := b.newParam(block, I32)
	i.Range = Range{c.Lo.Range.Min, c.Hi.Range.Max - 1}
	for k, x := range initial {
		if carried := b.newParam(block, x.Type); c.Reductions != nil {
			carried.Int = int64(c.Reductions[k])
		}
	}
	b.fill(block, func() []*Value { return body(i, slices.Clone(block.Params[1:])) })
	return b.attach(v, TypesOf(initial))
}

// Each runs body for the counts from 0 up to n.
func (b *Builder) Each(n *Value, schedule Schedule, body func(i *Value)) {
	b.For(Counter{Lo: b.Int(0), Hi: n, Schedule: schedule}, nil, func(i *Value, _ []*Value) []*Value {
		body(i)
		return nil
	})
}

// Check fails the computation unless ok holds. The message is the pieces with the numbers between them.
func (b *Builder) Check(ok *Value, pieces []string, numbers ...*Value) {
	if ok = b.Decide(ok); ok.IsTrue() {
		return
	}
	args := []*Value{ok}
	for _, number := range numbers {
		args = append(args, b.Convert(ValueOf(number.Type.Storage()), number)) // a truth shows as 0 or 1
	}
	b.Emit(OpCheck, Void, 0, pieces, args...)
	if ok.IsFalse() {
		b.Unreachable()
	}
	b.facts.learn(ok, true)
}

// Fail fails the computation with a message as for Check.
func (b *Builder) Fail(pieces []string, numbers ...*Value) {
	b.Check(b.Bool(false), pieces, numbers...)
}
