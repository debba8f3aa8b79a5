package kernel

import "github.com/blazar-lang/blazar/internal/ir"

// CopySign returns a float that is not negative with the sign of another.
func CopySign(b *ir.Builder, magnitude, sign *ir.Value) *ir.Value {
	word := ir.I32
	if sign.Type == ir.F64 {
		word = ir.I64
	}
	bit := b.And(b.Bitcast(word, sign), b.IntOf(word, -1<<(word.Bits()-1)))
	return b.Bitcast(sign.Type, b.Xor(b.Bitcast(word, magnitude), bit))
}
