package arm64

import (
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

// vectorRows has the row of an operation on vectors of integers. Shifts have another, for a constant count.
var vectorRows = [...]struct{ plain, immediate opcode }{
	ir.OpAdd:  {plain: vadd},
	ir.OpSub:  {plain: vsub},
	ir.OpMul:  {plain: vmul},
	ir.OpNeg:  {plain: vneg},
	ir.OpAbs:  {plain: vabs},
	ir.OpMin:  {plain: vsmin},
	ir.OpMax:  {plain: vsmax},
	ir.OpOr:   {plain: vorr},
	ir.OpXor:  {plain: veor},
	ir.OpNot:  {plain: vnot},
	ir.OpShl:  {vushl, vshl},
	ir.OpShr:  {vsshl, vsshr},
	ir.OpShrU: {vushl, vushr},
}

// integerVector selects an operation on vectors of integers or on masks.
func (s selection) integerVector(v *ir.Value) reg {
	t, x, y := v.Type, v.Args[0], v.Args[len(v.Args)-1]
	if n, ok := codegen.LeftShift(v); ok {
		return s.apply(vshl, t, n, x)
	}
	switch wide := t.Bits() == 64; {
	case v.Op == ir.OpAdd && s.absorbsProduct(y):
		return s.apply(vmla, t, 0, y.Args[0], y.Args[1], x)
	case v.Op == ir.OpAdd && s.absorbsProduct(x):
		return s.apply(vmla, t, 0, x.Args[0], x.Args[1], y)
	case v.Op == ir.OpSub && s.absorbsProduct(y):
		return s.apply(vmls, t, 0, y.Args[0], y.Args[1], x)
	case v.Op == ir.OpMulHigh:
		return s.combine(vuzp2, t, 0, s.apply(vsmull, t, 0, x, y), s.apply(vsmull, t, 1, x, y))
	case v.Op == ir.OpMin && wide:
		return s.blend(t, s.apply(vcmgt, t, 0, y, x), s.Reg(x), s.Reg(y))
	case v.Op == ir.OpMax && wide:
		return s.blend(t, s.apply(vcmgt, t, 0, x, y), s.Reg(x), s.Reg(y))
	case v.Op == ir.OpAnd:
		return s.conjunction(t, x, y)
	case v.Op == ir.OpShl, v.Op == ir.OpShr, v.Op == ir.OpShrU:
		return s.shift(v.Op, x, y)
	case int(v.Op) >= len(vectorRows) || vectorRows[v.Op].plain == 0 || v.Op == ir.OpMul && wide:
		return unsupported(v)
	}
	return s.apply(vectorRows[v.Op].plain, t, 0, v.Args...)
}

func (s selection) conjunction(t ir.Type, x, y *ir.Value) reg {
	if m, inverted := s.mask(y); inverted {
		return s.combine(vbic, t, 0, s.Reg(x), m)
	}
	if m, inverted := s.mask(x); inverted {
		return s.combine(vbic, t, 0, s.Reg(y), m)
	}
	return s.apply(vand, t, 0, x, y)
}

// shift goes to the right by a negative count, unless the count is a constant.
func (s selection) shift(op ir.Op, x, n *ir.Value) reg {
	t, rows := x.Type, vectorRows[op]
	if n.IsConst() {
		if codegen.ShiftCount(n) == 0 {
			return s.Reg(x)
		}
		return s.apply(rows.immediate, t, codegen.ShiftCount(n), x)
	}
	count := s.share(vand, t, 0, s.Reg(n), s.Const(t, ir.Bits(t.Bits()-1)))
	if op != ir.OpShl {
		count = s.share(vneg, t, 0, count)
	}
	return s.combine(rows.plain, t, 0, s.Reg(x), count)
}

// lanes selects the pure machine-level operations, most of which move lanes about.
func (s selection) lanes(v *ir.Value) reg {
	t, x := v.Type, v.Args[0]
	switch v.Op {
	case ir.OpSplat:
		return s.splat(t, x)
	case ir.OpPack:
		return s.pack(t, v.Args)
	case ir.OpExtract:
		if t.IsFloat() {
			return s.apply(vdupScalar, t, v.Int, x)
		}
		return s.apply(vumov, t, v.Int, x)
	case ir.OpShuffle:
		var p pattern
		codegen.ShuffledWords(p[:], v)
		return s.shuffle(s.Reg(x), s.Reg(v.Args[1]), p)
	case ir.OpWiden:
		return s.widen(t, x, v.Int)
	case ir.OpNarrow:
		return s.narrow(t, x, v.Args[1])
	case ir.OpMaskBits:
		lanes := words
		if x.Type.Bits() == 64 {
			lanes = doublewords
		}
		weights := s.Lanes(lanes, func(lane int) ir.Bits { return 1 << lane })
		return s.combine(fmovToGeneral, t, 0, s.combine(vaddv, words, 0, s.combine(vand, words, 0, s.Reg(x), weights)))
	case ir.OpLowBit:
		return s.combine(clz, t, 0, s.apply(rbit, t, 0, x))
	case ir.OpOffset:
		return s.offset(v)
	}
	return unsupported(v)
}

// laneOf returns the vector register and the lane in which a scalar can be found, if there is one.
func (s selection) laneOf(x *ir.Value) (r reg, lane int64, ok bool) {
	if s.Absorbs(x, ir.OpExtract) {
		return s.Reg(x.Args[0]), x.Int, true
	}
	return s.Reg(x), 0, x.Type.IsFloat()
}

func (s selection) splat(t ir.Type, x *ir.Value) reg {
	if t.IsTruth() {
		return s.spread(x)
	}
	r, lane, ok := s.laneOf(x)
	if !ok {
		return s.combine(vdupGeneral, t, 0, r)
	}
	return s.combine(vdup, t, lane, r)
}

func (s selection) pack(t ir.Type, scalars []*ir.Value) reg {
	packed := s.splat(t, scalars[0])
	for to := int64(1); to < int64(len(scalars)); to++ {
		if r, from, ok := s.laneOf(scalars[to]); ok {
			packed = s.insert(t, packed, to, r, from)
		} else {
			packed = s.combine(vinsGeneral, t, to, r, packed)
		}
	}
	return packed
}

// insert returns x with one lane replaced by a lane of y.
func (s selection) insert(t ir.Type, x reg, to int64, y reg, from int64) reg {
	in := row(vins, t, to, y, x)
	in.Cond = uint8(from)
	return s.Emit(t, in)
}

func (s selection) widen(t ir.Type, x *ir.Value, half int64) reg {
	switch {
	case x.Type.IsFloat():
		return s.apply(vfcvtl, t, half, x)
	case t.IsFloat():
		return s.combine(vscvtf, t, 0, s.apply(vsxtl32, t, half, x))
	default:
		return s.apply(vsxtl32, t, half, x)
	}
}

func (s selection) narrow(t ir.Type, x, y *ir.Value) reg {
	switch {
	case !x.Type.IsFloat():
		return s.apply(vuzp1, t, 0, x, y)
	case t.IsFloat():
		return s.combine(vfcvtn2, t, 0, s.Reg(y), s.apply(vfcvtn, t, 0, x))
	default:
		low := s.combine(vsqxtn, t, 0, s.apply(vfcvtzs, doublewords, 0, x))
		return s.combine(vsqxtn2, t, 0, s.apply(vfcvtzs, doublewords, 0, y), low)
	}
}
