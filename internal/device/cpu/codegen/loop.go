package codegen

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// induction is an i32 that each iteration of a loop advances by the same step.
type induction struct{ value, first, step *ir.Value }

func (l *lowering) lowerFor(v *ir.Value) {
	lo, hi := v.Args[0], v.Args[1]
	join, initial := l.newJoin(v.Results), l.regs(v.Initial())
	enters := l.invent(ir.OpLt, ir.Bool, lo, hi)
	inductions := l.multiplesOfCounter(v)
	onlyCounts, stride := int(l.facts[v.Index().ID].uses) == len(inductions), -1
	if step, distance := l.steppedDistance(v); onlyCounts {
		if stride = slices.IndexFunc(inductions, func(i induction) bool { return i.step == step }); stride >= 0 {
			enters = l.invent(ir.OpLt, ir.Bool, lo, distance())
		}
	}
	if lo.Range.Max >= hi.Range.Min {
		skip, enter := &block{Rarity: l.rarity + 1}, &block{Rarity: l.rarity}
		l.fork(l.target.Compare(&l.Selector, enters), enter, skip)
		l.start(skip)
		l.jump(join, initial)
		l.start(enter)
	}
	// The last induction is tested, so that its addition can set the flags.
	test, last := ir.OpLt, len(inductions)-1
	switch {
	case !onlyCounts:
		inductions = append(inductions, induction{v.Index(), lo, l.DeriveConst(ir.I32, 1)})
	case stride >= 0:
		inductions[stride], inductions[last] = inductions[last], inductions[stride]
		hi, test = enters.Args[1], ir.OpWithin
	default: // it runs down to zero instead, and needs no register for its limit
		if !lo.IsInt(0) {
			hi = l.Derive(ir.OpSub, ir.I32, hi, lo)
		}
		inductions = append(inductions, induction{v.Index(), hi, l.DeriveConst(ir.I32, ir.IntBits(ir.I32, -1))})
		hi, test = l.DeriveConst(ir.I32, 0), ir.OpNe
	}
	params, args := make([]*ir.Value, len(inductions)), make([]*ir.Value, len(inductions))
	for k, i := range inductions {
		params[k], args[k] = i.value, i.first
	}
	params = append(params, v.Carried()...)
	header := l.newJoin(params)
	l.jump(header, append(l.regs(args), initial...))
	outer, replaced := l.startLoop(v, header, params), len(l.replaced)
	if end := v.Body().End; l.lowerValues(v.Body().Values) && end.Op != ir.OpYield {
		l.terminate(end, exit{})
	} else if l.block != nil {
		l.origin = l.module.originOf(v.Site)
		for k, i := range inductions {
			args[k] = l.Derive(ir.OpAdd, ir.I32, i.value, i.step)
		}
		latch, done, carried := &block{Rarity: l.rarity}, &block{Rarity: l.rarity}, l.regs(end.Args)
		l.fork(l.target.Compare(&l.Selector, l.invent(test, ir.Bool, args[len(args)-1], hi)), latch, done)
		l.start(latch)
		l.jump(header, append(l.regs(args), carried...))
		l.start(done)
		l.jump(join, carried)
	}
	l.restore(replaced)
	l.loop = outer
	l.startJoin(join, v.Results)
}

// steppedDistance recognises a loop whose length is the number of positive steps that stay short of a distance.
// Comparing with that distance spares the division.
func (l *lowering) steppedDistance(loop *ir.Value) (step *ir.Value, distance func() *ir.Value) {
	length := loop.Args[1]
	plus := func(v *ir.Value, n int64) bool { return v.Op == ir.OpAdd && v.Args[1].IsInt(n) }
	divides := func(v *ir.Value) bool { return v.Op == ir.OpDiv && v.Args[1].Range.Min > 0 }
	if length.Op == ir.OpMax && length.Args[1].IsInt(0) {
		length = length.Args[0]
	}
	switch {
	case !loop.Args[0].IsInt(0):
	case divides(length): // (distance-1 + step) / step
		x, step := length.Args[0], length.Args[1]
		return step, func() *ir.Value {
			natural := l.Derive(ir.OpMax, ir.I32, x, loop.Args[0]) // so that the difference cannot wrap
			return l.Derive(ir.OpAdd, ir.I32, l.Derive(ir.OpSub, ir.I32, natural, step), l.DeriveConst(ir.I32, 1))
		}
	case length.Op == ir.OpSelect && length.Args[2].IsInt(0): // 0 < distance ? (distance-1)/step + 1 : 0
		positive, steps := length.Args[0], length.Args[1]
		if positive.Op != ir.OpLt || !positive.Args[0].IsInt(0) || !plus(steps, 1) || !divides(steps.Args[0]) {
			break
		}
		if less := steps.Args[0].Args[0]; plus(less, -1) && less.Args[0] == positive.Args[1] {
			return steps.Args[0].Args[1], func() *ir.Value { return less.Args[0] }
		}
	}
	return nil, nil
}

// multiplesOfCounter returns a few products of an innermost loop's counter, which are cheaper to keep up by adding.
func (l *lowering) multiplesOfCounter(loop *ir.Value) (multiples []induction) {
	const most = 3 // each takes a register
	body, counter, lo := loop.Body(), loop.Index(), loop.Args[0]
	if slices.ContainsFunc(body.Values, (*ir.Value).IsLoop) {
		return nil
	}
	for _, v := range body.Values {
		side := slices.Index(v.Args, counter)
		if side < 0 || len(multiples) == most {
			continue
		}
		i := induction{value: v, first: lo}
		if count, shifts := LeftShift(v); shifts {
			i.step = l.DeriveConst(ir.I32, ir.IntBits(ir.I32, 1<<count))
		} else if v.Op == ir.OpMul && !body.Defines(v.Args[1-side]) {
			i.step = v.Args[1-side]
		} else {
			continue
		}
		if !lo.IsInt(0) {
			i.first = l.Derive(ir.OpMul, ir.I32, lo, i.step)
		}
		l.facts[v.ID].uses++ // by its next value, so no instruction absorbs it
		multiples = append(multiples, i)
	}
	return multiples
}

// startLoop starts the body of a loop, and returns the loop around it.
func (l *lowering) startLoop(v *ir.Value, header *block, params []*ir.Value) (outer int32) {
	outer, l.loop = l.loop, v.ID+1
	l.startJoin(header, params)
	return outer
}
