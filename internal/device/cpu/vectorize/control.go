package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// exit is a scope that lanes leave at different times. Its variables hold a register each.
type exit struct {
	scope   *ir.Value
	staying []*ir.Value
	results []*ir.Value
}

// block emits the operations of an old block for the running lanes. It returns the old values that the
// block yields, or nil if no lane gets that far.
func (b *body) block(old *ir.Block) []*ir.Value {
	for _, v := range old.Values {
		if !b.Reachable() {
			return nil
		}
		b.Site = v.Site
		mask, isStaying := b.mask, b.maskIsStaying
		if v.Op != ir.OpCheck {
			b.operation(v)
		} else if !b.check(v) {
			continue
		}
		if b.mask, b.maskIsStaying = mask, isStaying; b.sheds[v] {
			b.dropDeparted()
		}
	}
	switch end := old.End; {
	case !b.Reachable():
	case end.Op == ir.OpYield:
		return append([]*ir.Value{}, end.Args...)
	case end.Op == ir.OpBreak && b.divergent[end.Owner]:
		b.leave(end.Owner, end.Args)
	case end.Op == ir.OpBreak:
		b.Break(b.Map(end.Owner), b.pass(end.Args, end.Owner.Results)...)
	}
	return nil
}

func (b *body) operation(v *ir.Value) {
	switch v.Op {
	case ir.OpStack:
		b.allocatePrivate(v)
	case ir.OpLoad:
		b.load(v)
	case ir.OpStore:
		b.store(v)
	case ir.OpAtomic:
		b.atomic(v)
	case ir.OpIf:
		b.bindAll(v.Results, b.branch(v))
	case ir.OpScope:
		b.bindAll(v.Results, b.scope(v))
	case ir.OpFor:
		b.bindAll(v.Results, b.innerLoop(v))
	case ir.OpLoop:
		b.innerLoop(v)
	default:
		switch {
		case b.of(v).varying:
			b.compute(v)
		case v.Op == ir.OpPin:
			b.Bind(v, b.Pin(b.Map(v.Args[0]))) // its range holds only for the running lanes
		default:
			b.Copy(v)
		}
	}
}

// under emits an old block for the lanes of mask, and passes on what it yields.
func (b *body) under(mask vector, isStaying bool, old *ir.Block, receivers []*ir.Value) []*ir.Value {
	b.mask, b.maskIsStaying = mask, isStaying
	return b.pass(b.block(old), receivers)
}

// within returns the running lanes for which the condition also holds.
func (b *body) within(condition vector) vector {
	if b.mask == nil {
		return condition
	}
	return b.lanewise(ir.OpAnd, ir.Bool, b.mask, condition)
}

// anyOf returns whether a mask has a lane on; nil has them all.
func (b *body) anyOf(mask vector) *ir.Value {
	if mask == nil {
		return b.Bool(true)
	}
	return b.Any(b.fold(ir.OpOr, mask))
}

func (b *body) allOf(mask vector) *ir.Value {
	if mask == nil {
		return b.Bool(true)
	}
	return b.All(b.fold(ir.OpAnd, mask))
}

func (b *body) fold(op ir.Op, x vector) *ir.Value {
	if len(x) == 1 {
		return x[0]
	}
	return b.Binary(op, b.fold(op, x[:len(x)/2]), b.fold(op, x[len(x)/2:]))
}

func (b *body) branch(v *ir.Value) []*ir.Value {
	if !b.divergent[v] {
		mask, isStaying := b.mask, b.maskIsStaying
		side := func(k int) ir.Body {
			return func() []*ir.Value { return b.under(mask, isStaying, v.Blocks[k], v.Results) }
		}
		return b.IfLike(v, b.Map(v.Args[0]), side(0), side(1))
	}
	conditions := [2]vector{b.peelExit(v)}
	conditions[1] = b.lanewise(ir.OpNot, ir.Bool, conditions[0])
	masks := [2]vector{b.within(conditions[0]), b.within(conditions[1])}
	// The sides have no lane in common, so either may go first. The second blends inside its guard.
	order := [2]int{1, 0}
	if len(v.Blocks[0].Values) == 0 {
		order = [2]int{0, 1}
	}
	results, arrived := b.pass(nil, v.Results), false
	for _, k := range order {
		side, before := v.Blocks[k], results
		run := func() []*ir.Value {
			yielded := b.under(masks[k], false, side, v.Results)
			switch {
			case side.End.Op != ir.OpYield:
				return before
			case arrived:
				return b.blend(v.Results, conditions[k], yielded, before)
			}
			return yielded
		}
		skip := func() []*ir.Value { return before }
		switch {
		case k == 0 && v.Int != 0:
			results = b.IfRare(b.anyOf(masks[k]), run, skip)
		case worthSkipping(side):
			results = b.If(b.anyOf(masks[k]), run, skip)
		default:
			results = run()
		}
		arrived = arrived || side.End.Op == ir.OpYield
	}
	return results
}

// peelExit returns the lanes of a divergent branch's condition. If the branch only breaks, as the test of
// `while n < limit && ...` does, a uniform reason for that becomes a scalar branch instead.
func (b *body) peelExit(v *ir.Value) vector {
	condition, then := v.Args[0], v.Blocks[0]
	if condition.Op != ir.OpNot || condition.Args[0].Op != ir.OpAnd || len(then.Values) > 0 || then.End.Op != ir.OpBreak {
		return b.vectorOf(condition)
	}
	stays := condition.Args[0].Args
	k := slices.IndexFunc(stays, func(x *ir.Value) bool { return b.of(x) == uniform })
	if k < 0 {
		return b.vectorOf(condition)
	}
	b.rarely(b.Not(b.Map(stays[k])), func() { b.leave(then.End.Owner, then.End.Args) })
	b.dropDeparted()
	return b.lanewise(ir.OpNot, ir.Bool, b.vectorOf(stays[1-k]))
}

// worthSkipping reports whether a block costs more than testing that no lane needs it.
func worthSkipping(block *ir.Block) bool {
	const cheap = 8
	return block.Size() > cheap || block.Find(func(v *ir.Value) bool {
		return v.IsLoop() || v.Op == ir.OpPin || v.Op == ir.OpStore || v.Op == ir.OpAtomic
	}) != nil
}

func (b *body) scope(v *ir.Value) []*ir.Value {
	if !b.divergent[v] {
		return b.Scope(ir.TypesOf(b.pass(nil, v.Results)), func(scope *ir.Value) []*ir.Value {
			b.Bind(v, scope)
			return b.pass(b.block(v.Body()), v.Results)
		})
	}
	e := b.enter(v, b.pass(nil, v.Results))
	if yielded := b.block(v.Body()); yielded != nil {
		b.leave(v, yielded)
	}
	b.exits = b.exits[:len(b.exits)-1]
	return b.getAll(e.results)
}

func (b *body) enter(scope *ir.Value, results []*ir.Value) *exit {
	running := b.mask
	if running == nil {
		running = b.splat(b.Bool(true))
	}
	e := &exit{scope: scope, staying: b.variables(running), results: b.variables(results)}
	b.exits, b.maskIsStaying = append(b.exits, e), true
	return e
}

// leave retires the running lanes from a divergent scope, and from those inside it.
func (b *body) leave(scope *ir.Value, results []*ir.Value) {
	at := slices.IndexFunc(b.exits, func(e *exit) bool { return e.scope == scope })
	target := b.exits[at]
	// Lanes that stay take these results too. That is harmless, as they get their own when they leave.
	b.setAll(target.results, b.blend(scope.Results, b.getAll(target.staying), b.pass(results, scope.Results), b.getAll(target.results)))
	remaining := b.splat(b.Bool(false))
	if b.mask != nil {
		remaining = b.lanewise(ir.OpNot, ir.Bool, b.mask)
	}
	b.keepOnly(b.exits[at:], remaining)
}

func (b *body) keepOnly(exits []*exit, lanes vector) {
	for _, e := range exits {
		b.setAll(e.staying, b.lanewise(ir.OpAnd, ir.Bool, b.getAll(e.staying), lanes))
	}
}

// dropDeparted turns off the lanes that have left.
func (b *body) dropDeparted() {
	staying := b.getAll(b.exits[len(b.exits)-1].staying)
	if b.maskIsStaying {
		b.mask = staying
	} else {
		b.mask = b.within(staying)
	}
}

// innerLoop emits a loop that all lanes go through in step, until none is left in it.
func (b *body) innerLoop(v *ir.Value) []*ir.Value {
	carried, initial := v.Carried(), b.pass(v.Initial(), v.Carried())
	counted := v.Op == ir.OpFor && !b.divergent[v]
	if v.Op == ir.OpFor && !counted {
		carried, initial = v.Body().Params, append(b.pass(v.Args[:1], v.Body().Params[:1]), initial...)
	}
	results := b.Scope(ir.TypesOf(initial), func(scope *ir.Value) []*ir.Value {
		round := func(values []*ir.Value) []*ir.Value {
			b.bindAll(carried, values)
			if b.sheds[v] {
				b.dropDeparted()
			}
			if b.divergent[v] {
				b.mask, b.maskIsStaying = b.within(b.lanewise(ir.OpLt, ir.Bool, b.vectorOf(v.Index()), b.vectorOf(v.Args[1]))), false
			}
			mask := b.mask
			b.When(b.Not(b.anyOf(mask)), func() { b.Break(scope, values...) })
			next := b.pass(b.block(v.Body()), v.Carried())
			if !b.divergent[v] {
				return next
			}
			return b.advance(v, mask, values, next)
		}
		if !counted {
			b.Loop(initial, round)
			return nil
		}
		counter := ir.Counter{Lo: b.Map(v.Args[0]), Hi: b.Map(v.Args[1]), Schedule: ir.Serial}
		return b.For(counter, initial, func(i *ir.Value, values []*ir.Value) []*ir.Value {
			b.Bind(v.Index(), i)
			return round(values)
		})
	})
	return results[len(results)-len(b.pass(nil, v.Carried())):]
}

// advance steps a `for` whose bounds differ by lane. Lanes that are done keep what they carry.
func (b *body) advance(loop *ir.Value, mask vector, values, next []*ir.Value) []*ir.Value {
	if !b.of(loop.Index()).varying {
		return append([]*ir.Value{b.AddInt(values[0], 1)}, b.blend(loop.Carried(), mask, next, values[1:])...)
	}
	stepped := b.lanewise(ir.OpAdd, ir.I32, values[:b.parts], b.splat(b.Int(1)))
	return b.blend(loop.Body().Params, mask, append(stepped, next...), values)
}

func (b *body) variables(initial []*ir.Value) []*ir.Value {
	variables := make([]*ir.Value, len(initial))
	for i, x := range initial {
		variables[i] = b.Var(x.Type)
	}
	b.setAll(variables, initial)
	return variables
}

func (b *body) getAll(variables []*ir.Value) []*ir.Value {
	values := make([]*ir.Value, len(variables))
	for i, variable := range variables {
		values[i] = b.Get(variable)
	}
	return values
}

func (b *body) setAll(variables, values []*ir.Value) {
	for i, variable := range variables {
		b.Set(variable, values[i])
	}
}
