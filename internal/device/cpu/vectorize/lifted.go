package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// lifted is a loop that replaces a tiny array by a function of itself again and again. The array stays in
// registers throughout, each lane holding a run of consecutive elements (dimension-lifted, after Henretty and
// others, 2011). A neighbour is then simply another register, and only the ends of the runs need a shuffle.
type lifted struct {
	rounds, inner, store *ir.Value
	// source and target are the positions, among the carried buffers, of the one that a round reads and writes.
	source, target int
}

// PartLift names the switch of this part of Vectorize.
const PartLift = "lift"

// fewestLiftedRounds pays for rearranging the array before and after.
const fewestLiftedRounds = 16

// findLifted returns nil unless a loop only runs one tiny loop, from one buffer into a spare one.
func (t Target) findLifted(rounds *ir.Value, aliases *opt.Aliases, uses []int32) *lifted {
	body := rounds.Body()
	steps := slices.DeleteFunc(slices.Clone(body.Values), func(v *ir.Value) bool { return v.Op.IsPure() || v.Op == ir.OpPoll })
	if rounds.Op != ir.OpFor || opt.MaxTrips(rounds) < fewestLiftedRounds || body.End.Op != ir.OpYield || len(steps) != 1 || !t.fitsRegisters(steps[0]) {
		return nil
	}
	p := &lifted{rounds: rounds, inner: steps[0]}
	accesses := opt.EffectsOf(p.inner.Body()).Accesses
	if len(accesses) == 0 {
		return nil
	}
	p.store = accesses[len(accesses)-1]
	p.source, p.target = slices.Index(body.End.Args, p.store.Buffer()), slices.Index(rounds.Carried(), p.store.Buffer())
	if p.store.Op != ir.OpStore || p.store.Indices()[0] != p.inner.Index() || !p.store.Predicate().IsTrue() || p.source < 0 || p.target < 0 ||
		p.source == p.target || aliases.May(p.store.Buffer(), rounds.Initial()[p.source]) {
		return nil
	}
	if !slices.ContainsFunc(accesses, func(v *ir.Value) bool { return v.Buffer() == rounds.Carried()[p.source] }) {
		return nil // only a read shows that there is an array to begin with, and of this length
	}
	for k, initial := range rounds.Initial() {
		isSpare := initial.Op == ir.OpAlloc && uses[initial.ID] == 1 && uses[rounds.Results[k].ID] == 0
		if k != p.source && !isSpare {
			return nil
		}
	}
	for _, v := range accesses {
		isReadable := v.Op == ir.OpLoad && (v.Buffer() == rounds.Carried()[p.source] || !body.Defines(v.Buffer()) && !aliases.May(v.Buffer(), p.store.Buffer()))
		if v != p.store && !isReadable || v.Block != p.inner.Body() || v.View().Extents()[0] != p.inner.Args[1] || v.View().Type.Elem.Size() != 4 {
			return nil
		}
	}
	return p
}

// fitsRegisters reports whether v is a tiny loop that cannot fail, over whole registers, half of them at most.
func (t Target) fitsRegisters(v *ir.Value) bool {
	if v.Op != ir.OpFor || !isTiny(v) || len(v.Carried()) > 0 || !v.Args[0].IsInt(0) {
		return false
	}
	length := int(v.Args[1].Int)
	return length%t.lanes() == 0 && length/t.lanes() <= t.ISA.Machine().VectorRegisters()/2 && analyse(v, false).obstacle() == "" &&
		v.Body().Find(func(x *ir.Value) bool { return x.Op == ir.OpCheck || x.Op == ir.OpUnreachable }) == nil
}

func (p *lifted) emit(l *loopEmitter) {
	l.raise(p.inner.Index(), varying)
	for _, v := range opt.EffectsOf(p.inner.Body()).Accesses {
		l.raise(v, varying)
	}
	l.settle()
	b, initial := l.newBody(1), l.MapAll(p.rounds.Initial())
	n := l.lanes()
	count := int(p.inner.Args[1].Int) / n
	whole := func(buffer *ir.Value) run { return run{l.View(buffer, l.Int(count*n)), l.Int(0), 0} }
	lift := func(buffer *ir.Value) vector {
		x := b.readRun(b.registerType(ir.ValueOf(buffer.Type.Elem)), count, whole(buffer), nil)
		return b.rearrange(x, count, func(at int) int { return at%n*count + at/n })
	}
	counter := ir.Counter{Lo: l.Map(p.rounds.Args[0]), Hi: l.Map(p.rounds.Args[1]), Schedule: ir.Serial}
	l.BindAll(p.rounds.Results, initial)
	l.Bind(p.rounds.Results[p.source], l.If(l.Lt(counter.Lo, counter.Hi), func() []*ir.Value {
		l.BindAll(p.rounds.Carried(), initial)
		arrays := map[*ir.Value]vector{p.rounds.Carried()[p.source]: lift(initial[p.source])}
		for _, v := range p.inner.Body().Values {
			if v.Op == ir.OpLoad && arrays[v.Buffer()] == nil {
				arrays[v.Buffer()] = lift(l.Map(v.Buffer()))
			}
		}
		last := l.For(counter, arrays[p.rounds.Carried()[p.source]], func(round *ir.Value, held []*ir.Value) []*ir.Value {
			l.Bind(p.rounds.Index(), round)
			arrays[p.rounds.Carried()[p.source]] = held
			return p.round(l, arrays)
		})
		b.writeRun(p.store, whole(initial[p.target]), b.rearrange(last, count, func(at int) int { return at%count*n + at/count }), nil)
		return initial[p.target:][:1]
	}, func() []*ir.Value { return initial[p.source:][:1] })[0])
}

// round returns the registers of the new array, given those of the buffers that it is made from.
func (p *lifted) round(l *loopEmitter, arrays map[*ir.Value]vector) vector {
	for _, v := range p.rounds.Body().Values {
		if v != p.inner {
			l.Copy(v)
		}
	}
	length := int(p.inner.Args[1].Int)
	next := make(vector, length/l.lanes())
	for k := range next {
		b := l.newBody(1)
		b.vectors[p.inner.Index()] = b.ramp(l.Int(k), len(next))
		for _, v := range p.inner.Body().Values {
			switch l.Site = v.Site; v.Op {
			case ir.OpStore:
				next[k] = b.vectorOf(v.Stored())[0]
			case ir.OpLoad:
				picks := make([]pick, l.lanes())
				for lane := range picks {
					iteration := map[*ir.Value]ir.Bits{p.inner.Index(): ir.Bits(k + lane*len(next))}
					picks[lane] = pick{l.Zero(b.registerType(v.Type)), lane}
					if at := int(int32(valueIn(iteration, v.Indices()[0]))); valueIn(iteration, v.Predicate()) != 0 && at >= 0 && at < length {
						picks[lane] = pick{arrays[v.Buffer()][at%len(next)], at / len(next)}
					}
				}
				b.vectors[v] = vector{b.assemble(picks)}
			default:
				b.operation(v)
			}
		}
	}
	return next
}

// valueIn evaluates an index or predicate of a tiny loop, given its counter.
func valueIn(known map[*ir.Value]ir.Bits, v *ir.Value) ir.Bits {
	if bits, done := known[v]; done {
		return bits
	}
	switch v.Op {
	case ir.OpConst:
		return ir.Bits(v.Int)
	case ir.OpPin:
		return valueIn(known, v.Args[0])
	case ir.OpResult:
		taken := v.Owner.Blocks[1-valueIn(known, v.Owner.Args[0])]
		return valueIn(known, taken.End.Args[slices.Index(v.Owner.Results, v)])
	}
	var operands [3]ir.Bits
	for i, arg := range v.Args {
		operands[i] = valueIn(known, arg)
	}
	known[v] = ir.Eval(v.Op, v.Type, v.Args[0].Type, operands[0], operands[1], operands[2])
	return known[v]
}
