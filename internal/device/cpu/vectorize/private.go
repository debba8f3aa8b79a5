package vectorize

import "github.com/blazar-lang/blazar/internal/ir"

// This file gives each lane its own copy of the small arrays that an iteration makes, such as the window of a median.
// The copies are interleaved, so an element with the same index in all lanes is a run of registers.

const (
	// maxPrivateBytes is the most that the arrays of one iteration may take.
	maxPrivateBytes = 2 << 10
	// cachedPrivateBytes is what the arrays of all lanes should stay within.
	cachedPrivateBytes = 16 << 10
)

// isPrivate reports whether an access is to an array that each iteration has for itself.
func (s *shapes) isPrivate(access *ir.Value) bool {
	return access.Buffer().Op == ir.OpStack && s.loop.Body().Defines(access.Buffer())
}

func (s *shapes) privateBytes() (bytes int) {
	for v := range s.loop.Body().All() {
		if v.Op == ir.OpStack {
			bytes += int(v.Int)
		}
	}
	return bytes
}

// privateParts returns the most vectors that the arrays let run side by side. Scatters are spelt out lane by lane,
// so many of them would only make more code.
func (l *loopEmitter) privateParts() int {
	const fewScatters = 4
	scatters := 0
	for _, v := range l.effects.Accesses {
		if v.Op == ir.OpStore && l.isPrivate(v) && l.of(v.Indices()[0]) != uniform {
			scatters++
		}
	}
	if scatters > fewScatters {
		return 1
	}
	return cachedPrivateBytes / max(l.privateBytes()*l.lanes(), 1)
}

func (b *body) allocatePrivate(stack *ir.Value) {
	b.Bind(stack, b.Emit(ir.OpStack, stack.Type, stack.Int*int64(b.width()), nil))
}

// privateView returns all the copies of the array of an access, and the length of one.
func (b *body) privateView(access *ir.Value) (view, length *ir.Value) {
	stack := access.Buffer()
	length = b.Int(int(stack.Int) / stack.Type.Elem.Size())
	return b.View(b.Map(stack), b.MulInt(length, b.width())), length
}

// privateRun returns the lanes of an element with a uniform index. An index that no lane uses may be outside,
// and then gives another element.
func (b *body) privateRun(access *ir.Value, mask vector) run {
	view, length := b.privateView(access)
	index := b.Map(access.Indices()[0])
	if mask != nil {
		index = b.Select(b.Within(index, length), index, b.Int(0))
	}
	return run{view, b.MulInt(index, b.width()), 0}
}

func (b *body) loadPrivate(v *ir.Value) vector {
	index, mask := v.Indices()[0], b.accessMask(v)
	if b.of(index) != uniform {
		view, _ := b.privateView(v)
		rows := b.lanewise(ir.OpMul, ir.I32, b.vectorOf(index), b.splat(b.Int(b.width())))
		return b.gather(view, b.lanewise(ir.OpAdd, ir.I32, rows, b.ramp(b.Int(0), 1)), mask)
	}
	x := b.readRun(b.registerType(v.Type), b.registerCount(v.Type), b.privateRun(v, mask), nil)
	if v.Predicate().IsTrue() {
		return x
	}
	return b.lanewise(ir.OpSelect, v.Type, b.vectorOf(v.Predicate()), x, b.splat(b.Zero(v.Type)))
}

func (b *body) storePrivate(v *ir.Value) {
	index, mask, t := v.Indices()[0], b.accessMask(v), v.Stored().Type
	if b.of(index) != uniform {
		view, _ := b.privateView(v)
		row, value := b.laneReader(index), b.laneReader(v.Stored())
		b.eachLaneQuickly(mask, func(lane *ir.Value) {
			b.Store(b.At(view, ir.Inside, b.Add(b.MulInt(row(lane), b.width()), lane)), value(lane))
		})
		return
	}
	at, x := b.privateRun(v, mask), b.vectorOf(v.Stored())
	if mask != nil { // no other thread sees the lanes that are written back
		x = b.lanewise(ir.OpSelect, t, mask, x, b.readRun(b.registerType(t), len(x), at, nil))
	}
	b.writeRun(v, at, x, nil)
}
