package vectorize

import (
	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// failures holds back a lane's failure until the lanes below it are through, since one of those may fail
// at a later check and must then be the one reported.
type failures struct {
	checks  []*ir.Value
	which   *ir.Value // variable: 1 + the position in checks, or 0
	numbers *ir.Value // buffer of the failed check's numbers
}

// deferFailures prepares the checks of one vector of iterations, and returns what must follow them.
func (b *body) deferFailures() (finish func()) {
	if !b.ordered {
		return func() {}
	}
	most := 1
	for v := range b.loop.Body().All() {
		if v.Op == ir.OpCheck {
			most = max(most, len(v.Args))
		}
	}
	f := &failures{which: b.Var(ir.I32), numbers: b.stack(array.Int64, most)}
	b.failures = f
	b.enter(b.loop, nil)
	return func() {
		b.exits = b.exits[:len(b.exits)-1]
		which := b.Get(f.which)
		b.rarely(b.Ne(which, b.Int(0)), func() {
			which = b.Pin(which)
			for k, check := range f.checks {
				b.Site = check.Site
				b.rarely(b.Eq(which, b.Int(k+1)), func() {
					numbers := make([]*ir.Value, len(check.Args)-1)
					for i, old := range check.Args[1:] {
						numbers[i] = b.Emit(ir.OpRead, old.Type, 0, nil, f.slot(b, i, old.Type), b.Zero(ir.I64))
					}
					b.Fail(check.Aux.([]string), numbers...)
				})
			}
		})
	}
}

// slot returns the place of the i-th number, as a buffer of its type.
func (f *failures) slot(b *body, i int, t ir.Type) *ir.Value {
	address := b.AddInt(b.Bitcast(ir.I64, f.numbers), 8*i)
	return b.Bitcast(ir.BufferOf(t.Storage()), address)
}

func (b *body) rarely(condition *ir.Value, emit func()) {
	b.IfRare(condition, func() []*ir.Value { emit(); return nil }, nil)
}

// check reports whether any lane can fail.
func (b *body) check(v *ir.Value) bool {
	failing := b.within(b.lanewise(ir.OpNot, ir.Bool, b.vectorOf(v.Args[0])))
	if b.anyOf(failing).IsFalse() {
		return false
	}
	b.rarely(b.anyOf(failing), func() {
		lane := b.Pin(b.lowestLane(b.maskBits(failing)))
		numbers := make([]*ir.Value, len(v.Args)-1)
		for i, old := range v.Args[1:] {
			numbers[i] = b.laneReader(old)(lane)
		}
		if !b.ordered {
			b.Fail(v.Aux.([]string), numbers...)
			return
		}
		f := b.failures
		f.checks = append(f.checks, v)
		b.Set(f.which, b.Int(len(f.checks)))
		for i, number := range numbers {
			b.Emit(ir.OpWrite, ir.Void, 0, nil, f.slot(b, i, number.Type), b.Zero(ir.I64), number)
		}
		b.keepOnly(b.exits, b.lanesBelow(lane))
	})
	return true
}
