package arm64

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// pattern gives for each 32-bit word of a result its source: 0 to 3 in the first operand, 4 to 7 in the
// second, or a negative number for any.
type pattern [4]int

// step is an instruction that rearranges words without a constant.
type step struct {
	op       opcode // 0 leaves the first operand as it is
	lanes    ir.Type
	operands int
	imm      int64
	gives    pattern
}

// steps is in order of preference: the last two overwrite an operand, which may need a copy first.
var steps = [...]step{
	{vzip1, words, 2, 0, pattern{0, 4, 1, 5}},
	{vzip2, words, 2, 0, pattern{2, 6, 3, 7}},
	{vuzp1, words, 2, 0, pattern{0, 2, 4, 6}},
	{vuzp2, words, 2, 0, pattern{1, 3, 5, 7}},
	{vtrn1, words, 2, 0, pattern{0, 4, 2, 6}},
	{vtrn2, words, 2, 0, pattern{1, 5, 3, 7}},
	{vzip1, doublewords, 2, 0, pattern{0, 1, 4, 5}},
	{vzip2, doublewords, 2, 0, pattern{2, 3, 6, 7}},
	{vext, words, 2, 4, pattern{1, 2, 3, 4}},
	{vext, words, 2, 8, pattern{2, 3, 4, 5}},
	{vext, words, 2, 12, pattern{3, 4, 5, 6}},
	{vrev64, words, 1, 0, pattern{1, 0, 3, 2}},
	{vdup, words, 1, 0, pattern{0, 0, 0, 0}},
	{vdup, words, 1, 1, pattern{1, 1, 1, 1}},
	{vdup, words, 1, 2, pattern{2, 2, 2, 2}},
	{vdup, words, 1, 3, pattern{3, 3, 3, 3}},
	{vins, doublewords, 2, 0, pattern{0, 1, 6, 7}},
	{0, words, 1, 0, pattern{0, 1, 2, 3}},
}

// plan is a step on some choice of operands, and then an insertion for each word that it gets wrong.
type plan struct {
	*step
	inputs [2]int // 0 for the shuffle's first operand, 1 for its second
}

func (pl plan) misses(p pattern, i int) bool {
	source := pl.gives[i]
	return p[i] >= 0 && p[i] != pl.inputs[source/4]*4+source%4
}

// length counts the instructions.
func (pl plan) length(p pattern) (n int) {
	if pl.op != 0 {
		n++
	}
	for i := range p {
		if pl.misses(p, i) {
			n++
		}
	}
	return n
}

func shortestPlan(p pattern) plan {
	best := plan{step: &steps[0]}
	length := best.length(p)
	for i := range steps {
		for _, inputs := range [...][2]int{{0, 1}, {1, 0}, {0, 0}, {1, 1}} {
			if pl := (plan{&steps[i], inputs}); pl.length(p) < length {
				best, length = pl, pl.length(p)
			}
		}
	}
	return best
}

// shuffle takes at most one instruction for each operand that it reads: a plan if it can, else table look-ups.
func (s selection) shuffle(x, y reg, p pattern) reg {
	operands, lookups := [2]reg{x, y}, 1
	if slices.Max(p[:]) >= len(p) {
		lookups = 2
	}
	pl := shortestPlan(p)
	if pl.length(p) > lookups {
		r := s.combine(vtbl, words, 0, x, s.byteIndices(p, 0))
		if lookups == 2 {
			r = s.combine(vtbx, words, 0, y, s.byteIndices(p, 1), r)
		}
		return r
	}
	inputs := [...]reg{operands[pl.inputs[0]], operands[pl.inputs[1]]}
	r := inputs[0]
	if pl.op != 0 {
		r = s.share(pl.op, pl.lanes, pl.imm, inputs[:pl.operands]...)
	}
	for i, source := range p {
		if pl.misses(p, i) {
			r = s.insert(words, r, int64(i), operands[source/4], int64(source%4))
		}
	}
	return r
}

// byteIndices returns the control that looks up the words of one operand. The others are out of its range.
func (s selection) byteIndices(p pattern, operand int) reg {
	var control [vectorBytes]byte
	for i := range control {
		control[i] = byte(4*(p[i/4]-4*operand) + i%4)
	}
	return s.Bytes(control[:])
}
