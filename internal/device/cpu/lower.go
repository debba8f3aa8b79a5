package cpu

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// lowering leaves only machine-level operations in one function.
type lowering struct {
	*ir.Rewriter
	exits   *exitTable
	affines opt.Affines
	live    map[*ir.Value][]*ir.Value
	// isCalled says that the function may be one of several activations, or run on several threads.
	isCalled bool
	// firstOwn, in a function that is called, holds the serial number of the first array that this activation
	// makes, or noSerial until it may have made one.
	firstOwn *ir.Value
}

func (t *exitTable) lower(c *opt.Context, f *ir.Func) {
	old := f.Body
	l := lowering{exits: t, affines: opt.Affines{}, live: liveBuffers(f, !c.IsCalled(f)), isCalled: c.IsCalled(f)}
	l.Rewriter, _ = ir.Reopen(f)
	l.Rule = l.lower
	if l.isCalled && len(l.live) > 0 {
		l.firstOwn = l.Emit(ir.OpStack, ir.BufferOf(array.Int64), int64(array.Int64.Size()), nil)
		l.setFirstOwn(l.IntOf(ir.I64, noSerial))
	}
	results := l.Inline(old)
	if l.firstOwn != nil {
		kept, first := slices.DeleteFunc(slices.Clone(results), func(v *ir.Value) bool { return !v.IsBuffer() }), l.getFirstOwn()
		l.When(l.Ne(first, l.IntOf(ir.I64, noSerial)), func() { l.exit(releaseExit{roots(len(kept))}, nil, append(kept, first)...) })
	}
	l.Finish(results...)
	ir.RemoveDead(f)
}

func (l *lowering) exit(e exit, results []ir.Type, args ...*ir.Value) []*ir.Value {
	return l.EmitCall(ir.OpExit, results, l.exits.add(e), nil, args...)
}

// noSerial is younger than any array.
const noSerial = math.MaxInt64

func (l *lowering) getFirstOwn() *ir.Value {
	return l.Emit(ir.OpRead, ir.I64, 0, nil, l.firstOwn, l.Zero(ir.I64))
}

func (l *lowering) setFirstOwn(serial *ir.Value) {
	l.Emit(ir.OpWrite, ir.Void, 0, nil, l.firstOwn, l.Zero(ir.I64), serial)
}

// rootsAt returns the arguments that tell an exit which of the activation's arrays are still needed.
func (l *lowering) rootsAt(v *ir.Value) (roots, []*ir.Value) {
	first := l.Zero(ir.I64)
	if l.firstOwn != nil {
		l.When(l.Eq(l.getFirstOwn(), l.IntOf(ir.I64, noSerial)), func() { l.setFirstOwn(l.exit(markExit{}, []ir.Type{ir.I64})[0]) })
		first = l.getFirstOwn()
	}
	live, listed := l.live[v]
	if !listed {
		first = l.IntOf(ir.I64, noSerial)
	}
	return roots(len(live)), append(l.MapAll(live), first)
}

func (l *lowering) lower(v *ir.Value) bool {
	switch v.Op {
	case ir.OpLoad:
		l.Bind(v, l.guarded(v, v.Type, func(at address) *ir.Value { return l.access(ir.OpRead, v.Type, at, nil) }))
	case ir.OpStore:
		l.When(l.Map(v.Predicate()), func() { l.access(ir.OpWrite, ir.Void, l.addressOf(v), nil, l.Map(v.Stored())) })
	case ir.OpAtomic:
		l.Bind(v.Results[0], l.guarded(v, v.Results[0].Type, func(at address) *ir.Value { return l.atomic(v, at) }))
	case ir.OpRead, ir.OpWrite, ir.OpPrefetch:
		index := v.Args[1]
		if index.Op != ir.OpConvert && !index.IsConst() {
			return false
		}
		at := address{l.Map(v.Args[0]), l.Zero(ir.I64), index.Int}
		if index.Op == ir.OpConvert {
			at = l.address(v.Block, v.Args[0], index.Args[0])
		}
		at.displacement += v.Int
		l.Bind(v, l.access(v.Op, v.Type, at, v.Aux, l.MapAll(v.Args[2:])...))
	case ir.OpMin, ir.OpMax:
		if !v.Type.IsFloat() {
			return false
		}
		l.Bind(v, l.skipNaN(v.Op, l.Map(v.Args[0]), l.Map(v.Args[1])))
	case ir.OpResolve:
		l.Bind(v, l.Bitcast(v.Type, l.Map(v.Args[0])))
	default:
		return l.lowerToExit(v)
	}
	return true
}

func (l *lowering) lowerToExit(v *ir.Value) bool {
	switch v.Op {
	case ir.OpCheck:
		l.IfRare(l.Not(l.Map(v.Args[0])), func() []*ir.Value {
			l.exit(failExit{device.CheckOf(v)}, nil, l.MapAll(v.Args[1:])...)
			l.Unreachable()
			return nil
		}, nil)
	case ir.OpAlloc:
		kept, args := l.rootsAt(v)
		e := allocExit{roots: kept, site: v.Site, elem: v.Type.Elem, rank: len(v.Args), zeroed: v.Int != 0}
		l.Bind(v, l.exit(e, []ir.Type{v.Type}, append(args, l.MapAll(v.Args)...)...)[0])
	case ir.OpService:
		kept, args := l.rootsAt(v)
		e := serviceExit{roots: kept, id: int(v.Int), params: ir.TypesOf(v.Args), results: ir.TypesOf(v.Results)}
		l.BindAll(v.Results, l.exit(e, e.results, append(args, l.MapAll(v.Args)...)...))
	case ir.OpCall:
		if collects(v) {
			kept, args := l.rootsAt(v)
			l.exit(releaseExit{kept}, nil, args...)
		}
		return false
	case ir.OpExit:
		if v.Int >= 0 {
			return false
		}
		l.BindAll(v.Results, l.exit(guestExit{int(-1 - v.Int)}, ir.TypesOf(v.Results), l.MapAll(v.Args)...))
	case ir.OpHandle:
		l.Bind(v, l.exit(handleExit{}, []ir.Type{ir.I64}, l.Map(v.Args[0]))[0])
	default:
		return false
	}
	return true
}

// skipNaN builds the min or max that ignores a NaN from the one that processors have.
func (l *lowering) skipNaN(op ir.Op, x, y *ir.Value) *ir.Value {
	pick := l.Greater
	if op == ir.OpMin {
		pick = l.Lesser
	}
	if x.Type.IsVector() {
		return l.Select(l.Eq(y, y), pick(x, y), x) // which is one operation under a mask
	}
	return l.Select(l.Ne(y, y), x, pick(x, y))
}

// guarded emits an access that gives 0 where its predicate is false.
func (l *lowering) guarded(v *ir.Value, t ir.Type, emit func(address) *ir.Value) *ir.Value {
	return l.If(l.Map(v.Predicate()),
		func() []*ir.Value { return []*ir.Value{emit(l.addressOf(v))} },
		func() []*ir.Value { return []*ir.Value{l.Zero(t)} })[0]
}

func (l *lowering) atomic(v *ir.Value, at address) *ir.Value {
	t := v.Results[0].Type
	update := func(old *ir.Value) *ir.Value { return l.Inline(v.Body(), old)[0] }
	if buffer := v.Buffer(); !l.isCalled || v.Sharing() == ir.Exclusive || buffer.Op == ir.OpAlloc || buffer.Op == ir.OpStack {
		// No other thread can reach the element.
		updated := update(l.access(ir.OpRead, t, at, nil))
		l.access(ir.OpWrite, ir.Void, at, nil, updated)
		return updated
	}
	if op, operand := opt.AtomicOperand(v); t.IsInt() && v.View().Type.Elem.Size() >= 4 && (op == ir.OpAdd || op == ir.OpSub) {
		return update(l.access(ir.OpAtomicAdd, t, at, nil, l.Binary(op, l.Zero(t), l.Map(operand))))
	}
	return l.Scope([]ir.Type{t}, func(scope *ir.Value) []*ir.Value {
		l.Loop(nil, func([]*ir.Value) []*ir.Value {
			old := l.access(ir.OpRead, t, at, nil)
			updated := update(old)
			l.When(l.access(ir.OpCompareSwap, ir.Bool, at, nil, old, updated), func() { l.Break(scope, updated) })
			return nil
		})
		return nil
	})[0]
}

// address is the element index + displacement of a buffer.
type address struct {
	base, index  *ir.Value
	displacement int64
}

func (l *lowering) access(op ir.Op, t ir.Type, at address, aux any, rest ...*ir.Value) *ir.Value {
	return l.Emit(op, t, at.displacement, aux, append([]*ir.Value{at.base, at.index}, rest...)...)
}

func (l *lowering) addressOf(v *ir.Value) address {
	return l.address(v.Block, v.Buffer(), v.Indices()[0])
}

// address splits an old i32 offset into a base that is invariant in the innermost loop, an index and a
// constant. The offset of a real access is below array.MaxNumbers, so as long as the index and the
// constant stay within the limits here, the remaining part fits an i32 and the three add up in 64 bits.
func (l *lowering) address(block *ir.Block, buffer, offset *ir.Value) address {
	const maxDisplacement, margin = 1 << 24, 1 << 26
	form := l.affines.Of(offset)
	var displacement int64
	if form.Constant > -maxDisplacement && form.Constant < maxDisplacement {
		displacement, form.Constant = form.Constant, 0
	}
	wide := func(a opt.Affine) *ir.Value { return l.Convert(ir.I64, a.Emit(l.Rewriter, ir.I32)) }
	for block.Owner != nil && !block.Owner.IsLoop() {
		block = block.Parent
	}
	moving, fixed := form.Split(block)
	if block.Owner == nil || block.Defines(buffer) || !moving.Range().Within(-margin, math.MaxInt32-margin) {
		return address{l.Map(buffer), wide(form), displacement}
	}
	return address{l.Pure(ir.OpOffset, buffer.Type, 0, nil, l.Map(buffer), wide(fixed)), wide(moving), displacement}
}
