package amd64

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// This file selects the instructions of AVX-512 that combine three vectors: shuffles and logic.

// widePattern is a pattern for 512 bits: words 0 to 15 are in the first operand, and 16 to 31 in the second.
type widePattern [16]int

// follows reports whether every word that is not free comes from where f says.
func (p widePattern) follows(f func(i, source int) int) bool {
	for i, source := range p {
		if source != free && source != f(i, source) {
			return false
		}
	}
	return true
}

// wideSteps need no vector of indices, and overwrite neither operand.
var wideSteps = [...]step{
	{vpermilpsImm, 1, 2, func(i int) int { return i & 3 }, func(i, v int) int { return i&^3 + v }},
	{vunpcklps, 2, 0, only, func(i, _ int) int { return i&^3 + i>>1&1 + i&1*16 }},
	{vunpckhps, 2, 0, only, func(i, _ int) int { return i&^3 + i>>1&1 + i&1*16 + 2 }},
	{vshufps, 2, 2, func(i int) int { return i & 3 }, func(i, v int) int { return i&^3 + v + i&2*8 }},
	{vshuff32x4, 2, 2, func(i int) int { return i >> 2 }, func(i, v int) int { return 4*v + i&3 + i&8*2 }},
}

// shuffleWide takes one instruction, and prefers those that need no vector of indices.
func (s selection) shuffleWide(x, y reg, p widePattern) reg {
	const n = len(p)
	if p.follows(func(_, source int) int { return source % n }) {
		y = x
	} else if p.follows(func(_, source int) int { return source%n + n }) {
		x = y
	}
	span := 2 * n
	if x == y {
		span = n
		for i := range p {
			p[i] %= n
		}
	}
	for start := range span {
		if !p.follows(func(i, _ int) int { return (start + i) % span }) {
			continue
		}
		if start >= n {
			x, y = y, x
		}
		if start%n == 0 {
			return x
		}
		return s.share(valignd, int64(start%n), y, x)
	}
	if p.follows(func(i, source int) int { return i + source&n }) {
		return s.share(vblendm, 0, x, y, s.Lanes(kmask, func(i int) ir.Bits { return ir.BoolBits(p[i] >= n) }))
	}
	for i := range wideSteps {
		if r := s.stepEitherWay(&wideSteps[i], x, y, p[:]); r != none {
			return r
		}
	}
	indices := s.Lanes(zmm, func(i int) ir.Bits { return ir.Bits(max(p[i], 0)) })
	if x == y {
		return s.share(vpermps, 0, indices, x)
	}
	return s.EmitShared(zmm, inst{Op: permuteTwo, Size: zmmBytes, Tie: either, Fold: third, Src: [3]reg{x, indices, y}})
}

// ternaryLogic selects a tree of bitwise operations on three values as one instruction, or returns none.
func (s selection) ternaryLogic(v *ir.Value) reg {
	// A shallower tree has fewer leaves.
	for depth := 3; depth > 1 && isBitwise(v); depth-- {
		var leaves []*ir.Value
		if table := s.truthTable(&leaves, v, depth); len(leaves) == 3 {
			in := inst{Op: ternary, Size: zmmBytes, Cond: formatOf(v.Type), Imm: int64(table), Tie: anyOf3, Fold: anyOf3}
			return s.Emit(v.Type, s.Operands(in, leaves...))
		}
	}
	return none
}

func isBitwise(v *ir.Value) bool {
	return v.Op == ir.OpAnd || v.Op == ir.OpOr || v.Op == ir.OpXor || v.Op == ir.OpNot
}

// truthTable collects the leaves under a bitwise operation, and returns its value for each combination of three.
func (s selection) truthTable(leaves *[]*ir.Value, v *ir.Value, depth int) uint8 {
	var tables [2]uint8
	for k, arg := range v.Args {
		if depth > 1 && isBitwise(arg) && s.Absorbs(arg, arg.Op) {
			tables[k] = s.truthTable(leaves, arg, depth-1)
			continue
		}
		if !slices.Contains(*leaves, arg) {
			*leaves = append(*leaves, arg)
		}
		tables[k] = [...]uint8{0xf0, 0xcc, 0xaa}[slices.Index(*leaves, arg)%3]
	}
	switch v.Op {
	case ir.OpAnd:
		return tables[0] & tables[1]
	case ir.OpOr:
		return tables[0] | tables[1]
	case ir.OpXor:
		return tables[0] ^ tables[1]
	default:
		return ^tables[0]
	}
}
