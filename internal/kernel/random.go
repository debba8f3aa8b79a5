package kernel

import (
	"math"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Uniform returns the number of float type t in [0, 1) that a seed and a counter, both i32, stand for. Each seed
// is a stream of 2^32 numbers that can be drawn in any order.
func Uniform(b *ir.Builder, t ir.Type, seed, counter *ir.Value) *ir.Value {
	return uniform(b, t, seed, counter, 0)
}

// Normal is Uniform for the standard normal distribution, by the Box-Muller transform. It emits OpMath.
func Normal(b *ir.Builder, t ir.Type, seed, counter *ir.Value) *ir.Value {
	positive := b.Sub(b.Float(t, 1), uniform(b, t, seed, counter, 2))
	radius := b.Sqrt(b.Mul(b.Math(ir.Log, positive), b.Float(t, -2)))
	return b.Mul(radius, b.Math(ir.Cos, b.Mul(uniform(b, t, seed, counter, 4), b.Float(t, 2*math.Pi))))
}

// uniform fills a significand from the words of a draw that start at the given one.
func uniform(b *ir.Builder, t ir.Type, seed, counter *ir.Value, word int) *ir.Value {
	digits := func(word, count, place int) *ir.Value {
		top := b.ShrU(randomWord(b, seed, counter, word), b.Int(32-count))
		return b.Mul(b.Convert(t, top), b.Float(t, math.Ldexp(1, -place)))
	}
	if t == ir.F32 {
		return digits(word, 24, 24)
	}
	return b.Add(digits(word, 24, 24), digits(word+1, 29, 53))
}

// randomWord scrambles the counter twice, under two keys that depend on the seed alone. With one key, every
// stream would be the same sequence from another start.
func randomWord(b *ir.Builder, seed, counter *ir.Value, word int) *ir.Value {
	const golden = 0x9e3779b9 // 2^32 over the golden ratio
	first := scramble(b, b.AddInt(seed, (word+1)*golden))
	second := b.MulInt(first, golden)
	return scramble(b, b.Xor(scramble(b, b.Add(counter, first)), second))
}

// scramble is a permutation in which each bit of x flips about half of the result's: the finaliser of MurmurHash3.
func scramble(b *ir.Builder, x *ir.Value) *ir.Value {
	fold := func(x *ir.Value, shift int) *ir.Value { return b.Xor(x, b.ShrU(x, b.Int(shift))) }
	return fold(b.MulInt(fold(b.MulInt(fold(x, 16), 0x85ebca6b), 13), 0xc2b2ae35), 16)
}
