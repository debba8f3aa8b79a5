package targettest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// operation is a pure operation on particular types.
type operation struct {
	op       ir.Op
	result   ir.Type
	operands []ir.Type
	imm      int64
}

func (s *suite) offer(op ir.Op, imm int, result ir.Type, operands ...ir.Type) {
	if !result.IsVector() && !operands[0].IsVector() || s.target.Supports(codegen.Query{Op: op, Result: result, Operand: operands[0]}) {
		s.operations = append(s.operations, operation{op, result, operands, int64(imm)})
	}
}

func (s *suite) listOperations() {
	for _, t := range s.types {
		s.listArithmetic(t)
		s.offer(ir.OpSelect, 0, t, ir.Bool, t, t)
		if t.IsVector() {
			s.listLaneOperations(t)
		}
		for _, from := range s.types {
			if from != t && from.Lanes == t.Lanes && !t.IsTruth() && !from.IsTruth() {
				s.offer(ir.OpConvert, 0, t, from)
				if from.Bits() == t.Bits() {
					s.offer(ir.OpBitcast, 0, t, from)
				}
			}
		}
	}
	s.offer(ir.OpLowBit, 0, ir.I32, ir.I32)
	for _, pair := range [][2]ir.Kind{
		{ir.KindI32, ir.KindI64}, {ir.KindI32, ir.KindF64}, {ir.KindF32, ir.KindF64}, {ir.KindMask32, ir.KindMask64},
	} {
		narrow, wide := s.vector(pair[0]), s.vector(pair[1])
		s.offer(ir.OpWiden, 0, wide, narrow)
		s.offer(ir.OpWiden, 1, wide, narrow)
		s.offer(ir.OpNarrow, 0, narrow, wide, wide)
	}
}

func (s *suite) listArithmetic(t ir.Type) {
	offerAll := func(result ir.Type, arity int, ops ...ir.Op) {
		for _, op := range ops {
			s.offer(op, 0, result, slices.Repeat([]ir.Type{t}, arity)...)
		}
	}
	if t.IsFloat() {
		offerAll(t, 1, ir.OpSqrt, ir.OpFloor, ir.OpCeil, ir.OpTrunc, ir.OpRoundEven)
		offerAll(t, 2, ir.OpLesser, ir.OpGreater)
		offerAll(t, 3, ir.OpFMA)
	} else {
		offerAll(t, 1, ir.OpNot)
		offerAll(t, 2, ir.OpAnd, ir.OpOr, ir.OpXor)
	}
	if t.IsInt() {
		offerAll(t, 2, ir.OpRem, ir.OpMin, ir.OpMax, ir.OpShl, ir.OpShr, ir.OpShrU)
	}
	if t.Kind == ir.KindI32 {
		offerAll(t, 2, ir.OpMulHigh)
		offerAll(t.Truth(), 2, ir.OpWithin)
	}
	if !t.IsTruth() {
		offerAll(t, 1, ir.OpNeg, ir.OpAbs)
		offerAll(t, 2, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv)
		offerAll(t.Truth(), 2, ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe)
	}
}

func (s *suite) listLaneOperations(t ir.Type) {
	s.offer(ir.OpSelect, 0, t, t.Truth(), t, t)
	s.offer(ir.OpSplat, 0, t, t.Lane())
	s.offer(ir.OpShuffle, 0, t, t, t)
	if t.IsTruth() {
		s.offer(ir.OpMaskBits, 0, ir.I32, t)
		s.offer(ir.OpAny, 0, ir.Bool, t)
		s.offer(ir.OpAll, 0, ir.Bool, t)
		return
	}
	s.offer(ir.OpPack, 0, t, slices.Repeat([]ir.Type{t.Lane()}, count(t))...)
	for lane := range count(t) {
		s.offer(ir.OpExtract, lane, t.Lane(), t)
	}
}

// apply emits an operation, after bringing its operands to where it is defined.
func (p *program) apply(o operation, args []*ir.Value) *ir.Value {
	t, last := o.operands[0], &args[len(args)-1]
	switch {
	case o.op == ir.OpShuffle:
		return p.shuffle(args[0], args[1], randomShuffle(p.random, count(t)))
	case (o.op == ir.OpDiv || o.op == ir.OpRem) && t.IsInt():
		*last = p.Select(p.Or(p.Eq(*last, p.Zero(t)), p.Eq(*last, p.IntOf(t, -1))), p.IntOf(t, 3), *last)
	case o.op == ir.OpWithin:
		*last = p.And(*last, p.IntOf(t, 1<<31-1))
	case o.op == ir.OpLowBit:
		*last = p.Or(*last, p.Int(1<<30))
	}
	return p.Pure(o.op, o.result, o.imm, nil, args...)
}

// shuffle clears the lanes that the sources leave unspecified.
func (p *program) shuffle(x, y *ir.Value, sources []int) *ir.Value {
	specified := make([]ir.Bits, len(sources))
	for i, source := range sources {
		specified[i] = ir.BoolBits(source >= 0)
	}
	return p.Select(p.Lanes(x.Type.Truth(), specified), p.Shuffle(x, y, sources), p.Zero(x.Type))
}

// randomShuffle favours the regular patterns for which targets have special instructions.
func randomShuffle(random *rand.Rand, n int) []int {
	half, start, stride := n/2, random.IntN(2*n), random.IntN(4)
	quarter := []int{random.IntN(half), random.IntN(half), random.IntN(half), random.IntN(half)}
	halves := []int{random.IntN(4), random.IntN(4)}
	rules := []func(i int) int{
		func(int) int { return random.IntN(2 * n) },
		func(int) int { return random.IntN(n) },
		func(i int) int { return i + n*random.IntN(2) },
		func(i int) int { return i/half*half + random.IntN(half) },
		func(i int) int { return start + stride*i },
		func(i int) int { return start%n + i },
		func(i int) int { return n - 1 - i },
		func(i int) int { return start%2*half + i/2 + i%2*n },
		func(i int) int { return i/half*half + start%2*half/2 + i%half/2 + i%2*n },
		func(i int) int { return i/half*half + quarter[i%half%4] + start%2*(2*i/half%2)*n },
		func(i int) int { return i/half*half + (i+start)%half + (i%half+start%half)/half*n },
		func(i int) int { return halves[i/half]*half + i%half },
		func(i int) int { return 2*quarter[i/2%4] + i%2 },
	}
	rule, exchange, gaps := rules[random.IntN(len(rules))], random.IntN(2), random.IntN(3) == 0
	sources := make([]int, n)
	for i := range sources {
		if sources[i] = (rule(i) + exchange*n) % (2 * n); gaps && random.IntN(3) == 0 {
			sources[i] = -1
		}
	}
	return sources
}

// run builds a program, whose function keep writes each value that it gets to a new row, and checks it.
func (s *suite) run(t *testing.T, name string, step int, body func(p *program, index *ir.Value, keep func(*ir.Value))) {
	t.Helper()
	p := s.newProgram(&ir.Module{}, rand.New(rand.NewPCG(uint64(len(name)), 1)))
	p.eachCase(step, func(index *ir.Value) {
		row := inputRows
		body(p, index, func(x *ir.Value) {
			p.write(x, index, row*rowLength)
			row++
		})
	})
	p.Finish()
	s.check(t, name, p.module)
}

// operands reads one value of each type, from different rows.
func (p *program) operands(index *ir.Value, types ...ir.Type) []*ir.Value {
	args := make([]*ir.Value, len(types))
	for k, t := range types {
		args[k] = p.read(t, index, k%inputRows*rowLength+k/inputRows)
	}
	return args
}

func (s *suite) testOperations(t *testing.T) {
	for _, o := range s.operations {
		step := min(count(o.result), count(o.operands[len(o.operands)-1]))
		s.run(t, fmt.Sprint(o), step, func(p *program, index *ir.Value, keep func(*ir.Value)) {
			keep(p.apply(o, p.operands(index, o.operands...))) // from memory
			if o.result == ir.Bool {
				keep(p.branchOn(p.apply(o, p.operands(index, o.operands...))))
			}
			args := p.operands(index, o.operands...)
			keep(args[0])
			keep(p.apply(o, slices.Clone(args))) // from registers
			for k := range min(len(args), inputRows) {
				for _, edge := range edges(args[k].Type) {
					mixed := slices.Clone(args)
					mixed[k] = p.Const(args[k].Type, edge)
					keep(p.apply(o, mixed))
				}
			}
		})
	}
}

// branchOn returns a number that tells which way a branch on a condition went.
func (p *program) branchOn(condition *ir.Value) *ir.Value {
	return p.If(condition,
		func() []*ir.Value {
			p.Emit(ir.OpPoll, ir.Void, 0, nil) // keeps the builder from making a select
			return []*ir.Value{p.Int(7)}
		},
		func() []*ir.Value { return []*ir.Value{p.Int(9)} })[0]
}

// testPatterns covers the combinations of operations that targets select as one.
func (s *suite) testPatterns(t *testing.T) {
	for _, typ := range s.types {
		if typ.IsTruth() {
			continue
		}
		for _, op := range []ir.Op{ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe} {
			s.run(t, fmt.Sprint("uses of ", op, " on ", typ), count(typ), func(p *program, index *ir.Value, keep func(*ir.Value)) {
				p.conditionPatterns(op, func() []*ir.Value { return p.operands(index, typ, typ, typ) }, keep)
			})
		}
		s.run(t, fmt.Sprint("arithmetic on ", typ), count(typ), func(p *program, index *ir.Value, keep func(*ir.Value)) {
			p.arithmeticPatterns(func() []*ir.Value { return p.operands(index, typ, typ, typ) }, keep)
		})
		if typ.IsFloat() {
			s.run(t, fmt.Sprint("clamps on ", typ), count(typ), func(p *program, index *ir.Value, keep func(*ir.Value)) {
				p.clampPatterns(p.operands(index, typ, typ), keep)
			})
		}
		if typ.IsVector() {
			s.run(t, fmt.Sprint("lanes of ", typ), count(typ), func(p *program, index *ir.Value, keep func(*ir.Value)) {
				p.lanePatterns(func() []*ir.Value { return p.operands(index, typ, typ, typ) }, keep)
			})
		}
	}
}

func (p *program) conditionPatterns(op ir.Op, fresh func() []*ir.Value, keep func(*ir.Value)) {
	for _, wrap := range []func(c, other *ir.Value) *ir.Value{
		func(c, _ *ir.Value) *ir.Value { return c },
		func(c, _ *ir.Value) *ir.Value { return p.Not(c) },
		p.And,
		p.Or,
		func(c, other *ir.Value) *ir.Value { return p.And(p.Not(c), other) },
		func(c, other *ir.Value) *ir.Value { return p.Not(p.Or(c, p.Not(other))) },
	} {
		for _, use := range []func(c, x, y *ir.Value) *ir.Value{
			p.Select,
			func(c, x, _ *ir.Value) *ir.Value { return p.Select(c, x, p.Zero(x.Type)) },
			func(c, x, _ *ir.Value) *ir.Value { return p.Select(c, p.Zero(x.Type), x) },
			func(c, x, _ *ir.Value) *ir.Value { return p.Select(c, p.Add(x, p.Const(x.Type, 1)), x) },
			func(c, x, y *ir.Value) *ir.Value { return p.Select(c, p.Sub(x, y), x) },
			func(c, x, y *ir.Value) *ir.Value { return p.Select(c, p.Sub(y, x), x) },
			func(c, x, y *ir.Value) *ir.Value { return p.Select(c, p.Add(x, y), p.Zero(x.Type)) },
			func(c, _, _ *ir.Value) *ir.Value { return p.branchOn(p.reduce(ir.OpAny, c)) },
			func(c, _, _ *ir.Value) *ir.Value { return p.branchOn(p.reduce(ir.OpAll, c)) },
		} {
			x := fresh()
			keep(use(wrap(p.Binary(op, x[0], x[1]), p.Lt(x[2], x[1])), x[2], x[0]))
		}
	}
}

func (p *program) reduce(op ir.Op, truth *ir.Value) *ir.Value {
	if truth.Type.IsVector() {
		return p.Pure(op, ir.Bool, 0, nil, truth)
	}
	return truth
}

func (p *program) arithmeticPatterns(fresh func() []*ir.Value, keep func(*ir.Value)) {
	t := fresh()[0].Type
	if t.IsInt() {
		for shift := range int64(5) {
			x := fresh()
			keep(p.Add(x[0], p.Shl(x[1], p.IntOf(t, shift))))
			keep(p.And(p.Not(x[0]), x[1]))
			keep(p.Eq(p.And(x[0], x[2]), p.Zero(t)))
			keep(p.Lt(p.And(x[0], p.IntOf(t, -1<<shift)), p.Zero(t)))
			keep(p.Sub(x[1], p.Shl(x[2], p.IntOf(t, shift))))
			keep(p.Xor(p.Shl(x[0], p.IntOf(t, 7*shift)), x[2]))
			keep(p.Lt(x[0], p.Shl(x[2], p.IntOf(t, shift+9))))
			keep(p.Ne(p.Binary([]ir.Op{ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpAdd}[shift], x[1], x[0]), p.Zero(t)))
			keep(p.And(x[1], p.Add(x[1], p.IntOf(t, -1))))
			keep(p.Not(p.Ne(p.And(x[1], x[2]), p.Zero(t))))
			x, c := fresh(), p.IntOf(t, 0x5a5<<shift)
			keep(p.Or(p.And(x[shift%3], x[(shift+1)%3]), p.Not(x[(shift+2)%3])))
			keep(p.Xor(p.And(p.Or(x[0], c), p.Not(x[1])), x[shift%3]))
		}
		if !t.IsVector() || p.target.Supports(codegen.Query{Op: ir.OpMul, Result: t, Operand: t}) {
			x := fresh()
			keep(p.Add(p.Mul(x[0], x[1]), x[2]))
			keep(p.Add(x[0], p.Mul(x[1], x[2])))
			keep(p.Sub(x[1], p.Mul(x[0], x[2])))
		}
		return
	}
	for k := range 3 {
		x := fresh()
		keep(p.Select(p.Ne(x[k], x[k]), x[0], x[1]))
	}
	for negated := range 8 {
		x := fresh()
		for k := range x {
			if negated>>k&1 != 0 {
				x[k] = p.Neg(x[k])
			}
		}
		keep(p.FMA(x[0], x[1], x[2]))
	}
	if integers := t.With(ir.KindI32); !t.IsVector() || t.Bits() == 32 {
		x, low, high := fresh()[0], p.Float(t, -3), p.Float(t, 255)
		for _, clamped := range []*ir.Value{
			p.Greater(x, low), p.Lesser(x, high), p.Lesser(high, x), p.Greater(low, p.Lesser(high, x)),
			p.Floor(p.Add(p.Lesser(p.Greater(x, low), high), p.Float(t, 0.5))), p.Mul(p.Lesser(x, high), p.Float(t, 1e7)),
		} {
			keep(p.Convert(integers, clamped))
		}
	}
}

// clampPatterns compares constants with a computed float, and with one that is often a signalling NaN.
func (p *program) clampPatterns(x []*ir.Value, keep func(*ir.Value)) {
	t, bits := x[0].Type, carrier(x[0].Type)
	signalling := p.Bitcast(t, p.Or(p.Bitcast(bits, x[0]), p.Bitcast(bits, p.Float(t, math.Inf(1)))))
	for _, value := range []*ir.Value{p.Mul(x[0], x[1]), signalling} {
		for _, limit := range []float64{0, math.Copysign(0, -1), 2.5, math.NaN()} {
			for _, op := range []ir.Op{ir.OpLesser, ir.OpGreater} {
				keep(p.Binary(op, value, p.Float(t, limit)))
				keep(p.Lesser(p.Binary(op, p.Float(t, limit), value), p.Float(t, 7)))
			}
		}
	}
}

// lanePatterns makes vectors from the lanes of others.
func (p *program) lanePatterns(fresh func() []*ir.Value, keep func(*ir.Value)) {
	x := fresh()
	t := x[0].Type
	reversed := make([]*ir.Value, t.Lanes)
	for lane := range reversed {
		reversed[lane] = p.Extract(x[lane%2], len(reversed)-1-lane)
	}
	keep(p.Pure(ir.OpPack, t, 0, nil, reversed...))
	splat := p.Splat(t, p.Extract(x[2], 1))
	keep(splat)
	if t.IsFloat() {
		keep(p.Mul(x[0], splat))
		keep(p.FMA(splat, x[0], x[1]))
		keep(p.FMA(p.Neg(x[1]), splat, x[0]))
	}
}

func (s *suite) testShuffles(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 3))
	for round := range 60 {
		typ := s.vector([]ir.Kind{ir.KindF32, ir.KindI32, ir.KindF64, ir.KindMask32, ir.KindF32, ir.KindMask64}[round%6])
		s.run(t, fmt.Sprint("shuffles ", round), rowLength/2, func(p *program, index *ir.Value, keep func(*ir.Value)) {
			x, y := p.read(typ, index, 0), p.read(typ, index, count(typ))
			for range rows - inputRows {
				keep(p.shuffle(x, y, randomShuffle(random, count(typ))))
			}
		})
	}
}

// accesses reports whether the target can do an access to vectors of elem.
func (s *suite) accesses(q codegen.Query, elem array.Elem) bool {
	q.Result, q.Operand = s.vector(ir.ValueOf(elem).Kind), ir.BufferOf(elem)
	return s.target.Supports(q)
}

func (s *suite) testMemory(t *testing.T) {
	for _, elem := range elems {
		scalar := ir.ValueOf(elem)
		for _, typ := range []ir.Type{scalar, s.vector(scalar.Kind)} {
			s.run(t, fmt.Sprint(typ, " in ", elem), count(typ), func(p *program, index *ir.Value, keep func(*ir.Value)) {
				// Rows are taken from the end, since keep may write to the same buffer.
				row := rows
				put := func(aux any, args ...*ir.Value) int64 {
					row--
					p.Emit(ir.OpWrite, ir.Void, int64(row*rowLength), aux, append([]*ir.Value{p.buffers[elem], index}, args...)...)
					return int64(row * rowLength)
				}
				p.addressPatterns(typ, elem, index, keep)
				for _, edge := range edges(typ) {
					put(nil, p.Const(typ, edge))
				}
				if typ.IsVector() {
					p.vectorAccesses(elem, index, keep, put)
				} else {
					p.atomics(elem, index, keep, put)
					p.updates(elem, index, keep, put)
				}
			})
		}
	}
}

func (p *program) addressPatterns(t ir.Type, elem array.Elem, index *ir.Value, keep func(*ir.Value)) {
	const far = 1 << 33
	buffer := p.buffers[elem]
	offset := func(buffer, n *ir.Value) *ir.Value { return p.Pure(ir.OpOffset, buffer.Type, 0, nil, buffer, n) }
	long := func(n int64) *ir.Value { return p.IntOf(ir.I64, n) }
	read := func(buffer, index *ir.Value, n int64) { keep(p.Emit(ir.OpRead, t, n, nil, buffer, index)) }
	read(buffer, index, 0)
	read(buffer, long(3), 2)
	read(buffer, p.Add(index, long(40)), -7)
	read(buffer, p.index(p.AddInt(p.Convert(ir.I32, index), -5)), 5)
	read(offset(buffer, long(9)), index, 1)
	read(offset(buffer, index), long(0), 300)
	read(offset(buffer, index), index, 0)
	read(p.Pin(offset(buffer, long(-far))), index, far)
	read(p.Pin(offset(buffer, long(5000))), p.Neg(index), -4500)

	local := p.Emit(ir.OpStack, buffer.Type, 8*(rowLength+1), nil)
	p.Emit(ir.OpWrite, ir.Void, 1, nil, local, index, p.read(t, index, 0))
	read(local, index, 1)
	read(p.Pin(local), index, 1)
	read(offset(local, index), long(1), 0)
	for _, n := range []int64{255, 4095, 4097, 1 << 16, 1<<24 + 1} { // around the limits of displacements
		read(p.Pin(offset(buffer, long(n))), index, -n)
		read(p.Pin(offset(buffer, long(-n))), index, n)
	}
}

func (p *program) vectorAccesses(elem array.Elem, index *ir.Value, keep func(*ir.Value), put func(any, ...*ir.Value) int64) {
	t, buffer := p.vector(ir.ValueOf(elem).Kind), p.buffers[elem]
	x, mask := p.read(t, index, 0), p.read(t.Truth(), index, 2*rowLength)
	put(nil, x)
	if p.accesses(codegen.Query{Op: ir.OpRead, Masked: true}, elem) {
		keep(p.Emit(ir.OpRead, t, 1, nil, buffer, index, mask))
		keep(p.Emit(ir.OpRead, t, 1<<40, nil, buffer, index, p.Pin(p.Lt(x, x)))) // touches nothing
	}
	if p.accesses(codegen.Query{Op: ir.OpWrite, Masked: true}, elem) {
		put(nil, x, mask)
	}
	if p.accesses(codegen.Query{Op: ir.OpWrite, Streaming: true}, elem) {
		put(ir.Streaming{}, x)
		p.Emit(ir.OpFence, ir.Void, 0, nil)
	}
	if p.accesses(codegen.Query{Op: ir.OpGather}, elem) {
		integers := p.vector(ir.KindI32)
		indices := p.And(p.read(integers, index, 2*rowLength), p.IntOf(integers, rowLength-1))
		for half := range int64(t.Bits() / 32) {
			keep(p.Emit(ir.OpGather, t, half, nil, buffer, indices, mask))
			keep(p.Emit(ir.OpGather, t, half, nil, buffer, indices, p.Const(mask.Type, 1)))
		}
	}
}

func (p *program) atomics(elem array.Elem, index *ir.Value, keep func(*ir.Value), put func(any, ...*ir.Value) int64) {
	t, buffer := ir.ValueOf(elem), p.buffers[elem]
	x := p.operands(index, t, t, t)
	expected := p.Emit(ir.OpRead, t, rowLength, nil, buffer, index)
	keep(p.Emit(ir.OpCompareSwap, ir.Bool, put(nil, x[0]), nil, buffer, index, expected, x[2]))
	if t.IsInt() && elem.Size() >= 4 {
		keep(p.Emit(ir.OpAtomicAdd, t, put(nil, x[0]), nil, buffer, index, x[1]))
		p.Emit(ir.OpAtomicAdd, t, put(nil, x[0]), nil, buffer, index, p.IntOf(t, 1))
	}
}

// updates covers the operations that can work on an integer where it lies in memory.
func (p *program) updates(elem array.Elem, index *ir.Value, keep func(*ir.Value), put func(any, ...*ir.Value) int64) {
	t, buffer := ir.ValueOf(elem), p.buffers[elem]
	if !t.IsInt() {
		return
	}
	read := func(at int64) *ir.Value { return p.Emit(ir.OpRead, t, at, nil, buffer, index) }
	x, limit := read(rowLength), p.IntOf(t, 200)
	for _, op := range []ir.Op{ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor} {
		at := put(nil, read(0))
		p.Emit(ir.OpWrite, ir.Void, at, nil, buffer, index, p.Binary(op, read(at), x))
		p.Emit(ir.OpWrite, ir.Void, at, nil, buffer, index, p.Binary(op, read(at), limit))
		p.Emit(ir.OpWrite, ir.Void, at, nil, buffer, index, p.Binary(op, p.Neg(x), read(at)))
	}
	for _, op := range []ir.Op{ir.OpEq, ir.OpLt, ir.OpLe} {
		keep(p.Binary(op, read(0), limit))
		keep(p.Binary(op, limit, read(0)))
	}
}
