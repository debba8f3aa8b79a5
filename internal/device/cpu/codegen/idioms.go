package codegen

import (
	"math/bits"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Log2 returns the logarithm of n, if n is a power of two.
func Log2(n int64) (log int64, ok bool) {
	return int64(bits.TrailingZeros64(uint64(n))), n > 0 && n&(n-1) == 0
}

// ShiftCount returns the constant count of a shift, modulo the width.
func ShiftCount(n *ir.Value) int64 { return n.Int & int64(n.Type.Bits()-1) }

// LeftShift reports whether the integer v is its first operand shifted left by a constant, as a product with a
// power of two is.
func LeftShift(v *ir.Value) (count int64, ok bool) {
	switch {
	case v.Op == ir.OpShl && v.Args[1].IsConst():
		return ShiftCount(v.Args[1]), true
	case v.Op == ir.OpMul && v.Args[1].IsConst():
		return Log2(v.Args[1].Int)
	default:
		return 0, false
	}
}

// Increments reports whether x is the integer y plus one, and can be absorbed.
func (s *Selector) Increments(x, y *ir.Value) bool {
	return s.Absorbs(x, ir.OpAdd) && x.Args[0] == y && x.Args[1].IsInt(1)
}

// BitsOf returns a general register with the bits of a scalar.
func (s *Selector) BitsOf(x *ir.Value) Reg {
	switch x.Type {
	case ir.F32:
		x = s.Derive(ir.OpBitcast, ir.I32, x)
	case ir.F64:
		x = s.Derive(ir.OpBitcast, ir.I64, x)
	}
	return s.Reg(x)
}

// ShuffledWords expresses a shuffle of lanes of any width in 32-bit words. It gives each word its source among
// those of both operands, or -1 for any.
func ShuffledWords(words []int, shuffle *ir.Value) {
	sources := shuffle.Aux.([]int)
	perLane := len(words) / len(sources)
	for i := range words {
		words[i] = max(sources[i/perLane]*perLane+i%perLane, -1)
	}
}
