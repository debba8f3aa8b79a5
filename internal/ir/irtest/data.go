package irtest

import (
	"encoding/binary"
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

var (
	edgeInts = []int64{
		0, 1, -1, 2, 3, 7, 8, 10, 31, 32, 33, 63, 64, 127, 128, -128, 255, 256, 32767, 32768, -32768, 65535, 65536,
		1 << 24, 1<<24 + 1, 1 << 30, math.MaxInt32, math.MaxInt32 - 1, math.MinInt32, math.MinInt32 + 1,
		1 << 31, 1<<32 - 1, 1 << 32, 1<<53 + 1, 1 << 62, math.MaxInt64, math.MinInt64,
	}
	edgeFloats = []float64{
		0, 1, 0.5, 1.5, 2, 2.5, 0.1, 255, 255.5, 0.49999997, 1 << 23, 1<<23 - 0.5, 1 << 24, 1<<31 - 128, 1<<31 - 1, 1 << 31, 1 << 32, 1 << 52, 1 << 63,
		math.SmallestNonzeroFloat32, 0x1p-126, math.MaxFloat32, math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1), math.NaN(),
	}
)

func (g *generator) numberType() ir.Type {
	if g.has(Wide) && g.chance(30) {
		return pick(g, ir.I64, ir.F64, ir.F64)
	}
	return pick(g, ir.I32, ir.F32)
}

func (g *generator) scalarType() ir.Type {
	if g.chance(10) {
		return ir.Bool
	}
	return g.numberType()
}

func (g *generator) scalarTypes(most int) []ir.Type {
	n := g.IntN(most + 1)
	if g.has(Pressure) && g.chance(15) {
		n = g.between(8, 24)
	}
	types := make([]ir.Type, n)
	for i := range types {
		types[i] = g.scalarType()
	}
	return types
}

func (g *generator) elem() array.Elem {
	if g.has(Narrow) && g.chance(35) {
		return pick(g, array.Uint8, array.Uint8, array.Int8, array.Uint16, array.Int16)
	}
	elem := g.numberType().Storage()
	if elem.IsInteger() && g.chance(20) {
		return elem + array.Uint32 - array.Int32
	}
	return elem
}

// bits returns a scalar, which is an extreme one with the given chance.
func (g *generator) bits(t ir.Type, extreme int) ir.Bits {
	switch wild := g.chance(extreme); {
	case t == ir.Bool:
		return ir.BoolBits(g.chance(50))
	case wild && g.chance(25):
		return ir.Bits(g.Uint64()).Canonical(t)
	case wild && t.IsInt():
		return ir.IntBits(t, pick(g, edgeInts...))
	case wild:
		return ir.FloatBits(t, pick(g, edgeFloats...)*pick(g, 1.0, -1))
	case t.IsInt():
		return ir.IntBits(t, int64(pick(g, g.between(-4, 9), g.between(-100, 300))))
	default:
		return ir.FloatBits(t, pick(g, float64(g.between(-16, 32))/4, 10*g.NormFloat64()))
	}
}

// contents returns the bytes of an input buffer. A long one repeats, with a period that no vector shares.
func (g *generator) contents(elem array.Elem, length int) []byte {
	const period = 1021
	extreme, size := pick(g, 0, 0, 3, 30), elem.Size()
	bytes := make([]byte, length*size+8)
	for i := range min(length, period) {
		binary.LittleEndian.PutUint64(bytes[i*size:], uint64(g.bits(ir.ValueOf(elem), extreme)))
	}
	for start := period * size; start < len(bytes); start += period * size {
		copy(bytes[start:], bytes[:period*size])
	}
	return bytes[:length*size]
}
