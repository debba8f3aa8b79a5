package amd64

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// byWidth chooses between the rows for 32-bit and 64-bit lanes.
func byWidth(t ir.Type, narrow, wide opcode) opcode {
	if t.Bits() == 64 {
		return wide
	}
	return narrow
}

// vectorRows has the rows for 32-bit and 64-bit lanes. Shifts have two more, for a constant count.
var vectorRows = [...]struct{ d, q, dImm, qImm opcode }{
	ir.OpAdd:  {d: vpaddd, q: vpaddq},
	ir.OpSub:  {d: vpsubd, q: vpsubq},
	ir.OpMul:  {d: vpmulld, q: vpmullq},
	ir.OpAbs:  {d: vpabsd, q: vpabsq},
	ir.OpMin:  {d: vpminsd, q: vpminsq},
	ir.OpMax:  {d: vpmaxsd, q: vpmaxsq},
	ir.OpAnd:  {d: vpand, q: vpand},
	ir.OpOr:   {d: vpor, q: vpor},
	ir.OpXor:  {d: vpxor, q: vpxor},
	ir.OpShl:  {vpsllvd, vpsllvq, vpslld, vpsllq},
	ir.OpShr:  {vpsravd, vpsravq, vpsrad, vpsraq},
	ir.OpShrU: {vpsrlvd, vpsrlvq, vpsrld, vpsrlq},
}

// integerVector selects an operation on vectors of integers or on masks.
func (s selection) integerVector(v *ir.Value) reg {
	t, x, y := v.Type, v.Args[0], v.Args[len(v.Args)-1]
	derive := func(op ir.Op, args ...*ir.Value) *ir.Value { return s.Derive(op, t, args...) }
	if s.AVX512 {
		if r := s.ternaryLogic(v); r != none {
			return r
		}
	}
	wide := t.Bits() == 64 && !s.AVX512 // AVX2 lacks some rows for it
	switch count, shifts := codegen.LeftShift(v); {
	case v.Op == ir.OpNeg:
		return s.Reg(derive(ir.OpSub, s.DeriveConst(t, 0), x))
	case v.Op == ir.OpNot:
		return s.combine(vpxor, t, 0, s.Reg(x), s.ones())
	case v.Op == ir.OpAnd && (s.inverts(x) || s.inverts(y)):
		left, right, inverted := s.conjuncts(v)
		if inverted {
			return s.combine(vpandn, t, 0, left, right)
		}
		return s.combine(vpand, t, 0, left, right)
	case v.Op == ir.OpMul && shifts:
		return s.apply(byWidth(t, vpslld, vpsllq), t, count, x)
	case v.Op == ir.OpMulHigh:
		return s.highProducts(x, y)
	case v.Op == ir.OpAbs && wide:
		return s.Reg(derive(ir.OpMax, x, derive(ir.OpNeg, x)))
	case (v.Op == ir.OpMin || v.Op == ir.OpMax) && wide:
		exceeds := s.combine(vpcmpgtq, t, 0, s.Reg(x), s.Reg(y))
		if v.Op == ir.OpMax {
			x, y = y, x
		}
		return s.combine(vpblendvb, t, 0, s.Reg(x), s.Reg(y), exceeds)
	case v.Op == ir.OpShr && wide: // shift the complement of a negative lane
		negative := s.combine(vpcmpgtq, t, 0, s.Const(t, 0), s.Reg(x))
		shifted := s.shift(ir.OpShrU, s.combine(vpxor, t, 0, s.Reg(x), negative), y)
		return s.combine(vpxor, t, 0, shifted, negative)
	case v.Op == ir.OpShl, v.Op == ir.OpShr, v.Op == ir.OpShrU:
		return s.shift(v.Op, s.Reg(x), y)
	case int(v.Op) >= len(vectorRows) || byWidth(t, vectorRows[v.Op].d, vectorRows[v.Op].q) == 0:
		return unsupported(v)
	}
	return s.apply(byWidth(t, vectorRows[v.Op].d, vectorRows[v.Op].q), t, 0, v.Args...)
}

func (s selection) shift(op ir.Op, x reg, n *ir.Value) reg {
	t, rows := n.Type, vectorRows[op]
	if n.IsConst() {
		return s.combine(byWidth(t, rows.dImm, rows.qImm), t, codegen.ShiftCount(n), x)
	}
	widest := ir.Bits(t.Bits() - 1)
	var count reg
	if n.Op == ir.OpLanes {
		count = s.Lanes(t, func(lane int) ir.Bits { return n.LaneBits(lane) & widest })
	} else {
		count = s.EmitShared(t, with(row(vpand, t, 0), s.Reg(n), s.Const(t, widest)))
	}
	return s.combine(byWidth(t, rows.d, rows.q), t, 0, x, count)
}

// highProducts multiplies the even and the odd lanes to 64 bits, and merges the upper halves.
func (s selection) highProducts(x, y *ir.Value) reg {
	const oddLanes, oddToEven = 0b10101010, 0b11_11_01_01
	odd := func(v *ir.Value) reg {
		if v.IsConst() || v.Op == ir.OpSplat {
			return s.Reg(v)
		}
		return s.share(vpermilpsImm, oddToEven, s.Reg(v))
	}
	evens, odds := s.share(vpmuldq, 0, s.Reg(x), s.Reg(y)), s.share(vpmuldq, 0, odd(x), odd(y))
	if s.AVX512 {
		return s.shuffleWide(evens, odds, widePattern{1, 17, 3, 19, 5, 21, 7, 23, 9, 25, 11, 27, 13, 29, 15, 31})
	}
	return s.share(vblendps, oddLanes, s.share(vpermilpsImm, oddToEven, evens), odds)
}

// share emits a row on whole vector registers, unless the block has it already.
func (s selection) share(op opcode, imm int64, sources ...reg) reg {
	return s.EmitShared(s.whole(), with(row(op, s.whole(), imm), sources...))
}

// lanes selects the pure machine-level operations, most of which move lanes about.
func (s selection) lanes(v *ir.Value) reg {
	x := v.Args[0]
	switch v.Op {
	case ir.OpSplat:
		return s.splat(v.Type, x)
	case ir.OpPack:
		return s.pack(s.whole(), v.Args)
	case ir.OpExtract:
		return s.extract(x, int(v.Int))
	case ir.OpShuffle:
		if s.joinsReadHalves(v) {
			return s.readHalves(v)
		}
		return s.shuffleLanes(v, s.Reg(x), s.Reg(v.Args[1]))
	case ir.OpWiden:
		return s.widen(v)
	case ir.OpNarrow:
		return s.narrow(v)
	case ir.OpMaskBits:
		if s.AVX512 {
			return s.Emit(ir.I32, with(row(kmovToGeneral, x.Type, 0), s.Reg(x)))
		}
		return s.Emit(ir.I32, inst{Op: vmovmsk, Size: ymmBytes, Cond: formatOf(x.Type), Src: [3]reg{s.Reg(x)}})
	case ir.OpLowBit:
		return s.apply(tzcnt, ir.I32, 0, x)
	case ir.OpOffset:
		return s.offset(v)
	}
	return unsupported(v)
}

// shuffleLanes selects an OpShuffle whose operands are in the vector registers x and y.
func (s selection) shuffleLanes(v *ir.Value, x, y reg) reg {
	var words widePattern
	codegen.ShuffledWords(words[:s.whole().Lanes], v)
	if s.AVX512 {
		return s.shuffleWide(x, y, words)
	}
	return s.shuffle(x, y, pattern(words[:]))
}

func (s selection) splat(t ir.Type, x *ir.Value) reg {
	op := byWidth(t, vbroadcastss, vbroadcastsd)
	switch {
	case t.IsTruth():
		return s.spread(x, t)
	case s.Rereads(x): // a load broadcasts for free
		return s.Emit(t, inst{Op: op, Size: codegen.SizeOf(t), Src: [3]reg{memory}, Mem: s.Address(x)})
	case s.AVX512 && t.IsInt():
		return s.combine(vpbroadcast, t, 0, s.Reg(x))
	default:
		return s.combine(op, t, 0, s.lowLane(x))
	}
}

// lowLane returns a vector register that starts with a scalar.
func (s selection) lowLane(x *ir.Value) reg {
	if x.Type.IsFloat() {
		return s.Reg(x)
	}
	if x.Type == ir.I64 {
		return s.transfer(ir.F64, x)
	}
	return s.transfer(ir.F32, x)
}

// pack fills a register of the width of t.
func (s selection) pack(t ir.Type, lanes []*ir.Value) reg {
	if half := len(lanes) / 2; t != xmm {
		return s.joinHalves(t, s.pack(halfOf(t), lanes[:half]), s.pack(halfOf(t), lanes[half:]))
	}
	r := s.lowLane(lanes[0])
	for lane := 1; lane < len(lanes); lane++ {
		x := lanes[lane]
		in := row(vpinsr, x.Type, int64(lane))
		switch x.Type {
		case ir.F32:
			in = row(vinsertps, xmm, int64(lane)<<4)
		case ir.F64:
			in = inst{Op: vshufpd}
		}
		in.Src[0] = r
		r = s.Emit(xmm, s.Operands(in, nil, x))
	}
	return r
}

func halfOf(t ir.Type) ir.Type {
	t.Lanes /= 2
	return t
}

// joinHalves gives a register of the width of t.
func (s selection) joinHalves(t ir.Type, low, high reg) reg {
	op := vinsertf128
	if codegen.SizeOf(t) == zmmBytes {
		op = vinsertf64x4
	}
	return s.EmitShared(t, with(row(op, t, 1), low, high))
}

// half returns a register that starts with the lower (0) or upper (1) half of x.
func (s selection) half(x reg, which int) reg {
	if which == 0 || !s.AVX512 {
		return s.segment(x, which)
	}
	return s.EmitShared(ymm, with(row(vextractf64x4, zmm, 1), x))
}

// segment returns a register that starts with the nth 128 bits of x.
func (s selection) segment(x reg, n int) reg {
	if n == 0 {
		return x
	}
	return s.EmitShared(xmm, with(row(vextractf128, s.whole(), int64(n)), x))
}

func (s selection) extract(x *ir.Value, lane int) reg {
	t, perSegment := x.Type.Lane(), 8*xmmBytes/x.Type.Bits()
	segment, lane := s.segment(s.Reg(x), lane/perSegment), lane%perSegment
	switch {
	case t.IsInt() && lane == 0:
		return s.combine(vmovToGeneral, t, 0, segment)
	case t.IsInt():
		return s.combine(vpextr, t, int64(lane), segment)
	case lane == 0:
		return s.Emit(t, inst{Op: regalloc.Move, Size: xmmBytes, Src: [3]reg{segment}})
	case t == ir.F64:
		return s.combine(vpermilpsImm, t, 0b11_10, segment)
	default:
		return s.combine(vpermilpsImm, t, int64(lane), segment)
	}
}

func (s selection) widen(v *ir.Value) reg {
	x := v.Args[0]
	in := row(vpmovsxdq, x.Type, 0)
	switch {
	case x.Type.IsFloat():
		in.Op = vcvtFloat
	case v.Type.IsFloat():
		in.Op = vcvtdq2pd
	}
	if !s.Rereads(x) {
		return s.Emit(v.Type, with(in, s.half(s.Reg(x), int(v.Int))))
	}
	in.Mem, in.Fold = s.Address(x), 0
	in.Mem.Disp += int32(in.Size/2) * int32(v.Int)
	return s.Emit(v.Type, with(in, memory))
}

func (s selection) narrow(v *ir.Value) reg {
	x, y := v.Args[0], v.Args[1]
	switch {
	case !x.Type.IsFloat() && s.AVX512:
		return s.shuffleWide(s.Reg(x), s.Reg(y), widePattern{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30})
	case !x.Type.IsFloat():
		return s.shuffle(s.Reg(x), s.Reg(y), pattern{0, 2, 4, 6, 8, 10, 12, 14})
	case v.Type.IsInt():
		return s.joinHalves(v.Type, s.truncateDoubles(x), s.truncateDoubles(y))
	}
	round := func(x *ir.Value) reg { return s.Emit(halfOf(v.Type), s.Operands(row(vcvtFloat, x.Type, 0), x)) }
	return s.joinHalves(v.Type, round(x), round(y))
}
