package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// lag delays the lane-by-lane sums of a scatter by one vector. Their addresses are then known long before
// they run, and the processor never has to guess whether a load follows a store to the same element.
type lag struct {
	atomic, operand *ir.Value
	// Each buffer has two halves of a vector's lanes. An invariant operand needs none.
	indices, operands *ir.Value
	// Variables: where the half that is yet to be summed starts, and whether there is one.
	half, waits *ir.Value
}

// startLags prepares the sums that nothing in the loop looks at.
func (b *body) startLags() {
	for _, v := range b.effects.Accesses {
		observes := func(other *ir.Value) bool {
			return b.aliases.May(other.Buffer(), v.Buffer()) && opt.MergeOf(other, b.uses) == ir.OpInvalid
		}
		if v.Op != ir.OpAtomic || v.Sharing() != ir.Exclusive || b.loop.Body().Defines(v.View()) || slices.ContainsFunc(b.effects.Accesses, observes) {
			continue
		}
		l := &lag{atomic: v, indices: b.stack(array.Int32, 2*b.width()), half: b.Var(ir.I32), waits: b.Var(ir.Bool)}
		if _, l.operand = opt.AtomicOperand(v); b.loop.Body().Defines(l.operand) {
			l.operands = b.stack(l.operand.Type.Storage(), 2*b.width())
		}
		b.lags = append(b.lags, l)
	}
}

// lagBehind notes the sums of a full vector, and makes those noted before.
func (b *body) lagBehind(l *lag) {
	other := b.Sub(b.Int(b.width()), b.Get(l.half))
	b.writeLanes(l.indices, b.Convert(ir.I64, other), b.vectorOf(l.atomic.Indices()[0]))
	if l.operands != nil {
		b.writeLanes(l.operands, b.Convert(ir.I64, other), b.vectorOf(l.operand))
	}
	b.When(b.Get(l.waits), func() {
		half := b.Get(l.half)
		for lane := range b.width() {
			b.sum(l, b.AddInt(half, lane))
		}
	})
	b.Set(l.half, other)
	b.Set(l.waits, b.Bool(true))
}

func (b *body) sum(l *lag, at *ir.Value) {
	place := b.At(b.Map(l.atomic.View()), ir.Inside, b.readLane(l.indices, at))
	op, _ := opt.AtomicOperand(l.atomic)
	var operand *ir.Value
	if l.operands != nil {
		operand = b.readLane(l.operands, at)
	} else {
		operand = b.Map(l.operand)
	}
	b.Store(place, opt.Update(b.Builder, op, b.Load(place), operand))
}

// finishLags makes the sums of the last vector.
func (b *body) finishLags() {
	for _, l := range b.lags {
		b.When(b.Get(l.waits), func() {
			half := b.Get(l.half)
			b.Each(b.Int(b.width()), ir.Serial, func(lane *ir.Value) { b.sum(l, b.Add(half, lane)) })
		})
	}
}
