package amd64

import (
	"math/bits"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
)

// pattern gives for each 32-bit word of a result its source: 0 to 7 in the first operand, 8 to 15 in the
// second, or free.
type pattern [8]int

const free = -1

// mapped applies f to the words that are not free.
func (p pattern) mapped(f func(i, source int) int) pattern {
	for i, source := range p {
		if source != free {
			p[i] = f(i, source)
		}
	}
	return p
}

// follows reports whether every word that is not free comes from where f says.
func (p pattern) follows(f func(i, source int) int) bool { return p.mapped(f) == p }

func (p pattern) exchanged() pattern { return p.mapped(func(_, source int) int { return source ^ 8 }) }

// step is an instruction that rearranges words under an immediate made of selectors of equal width.
type step struct {
	op       opcode
	operands int
	bits     int
	// selector says which selector governs word i, and source where the word comes from if it has a value.
	selector func(i int) int
	source   func(i, value int) int
}

func only(int) int { return 0 }

// steps is in order of preference: those within the halves of a register are faster.
var steps = [...]step{
	{vblendps, 2, 1, func(i int) int { return i }, func(i, v int) int { return i + 8*v }},
	{vpermilpsImm, 1, 2, func(i int) int { return i & 3 }, func(i, v int) int { return i&4 + v }},
	{vunpcklps, 2, 0, only, func(i, _ int) int { return i&4 + i>>1&1 + i&1*8 }},
	{vunpckhps, 2, 0, only, func(i, _ int) int { return i&4 + i>>1&1 + i&1*8 + 2 }},
	{vshufps, 2, 2, func(i int) int { return i & 3 }, func(i, v int) int { return i&4 + v + i&2*4 }},
	{vshufpd, 2, 1, func(i int) int { return i >> 1 }, func(i, v int) int { return i&5 + 2*v + i&2*4 }},
	{vpalignr, 2, 4, only, alignedSource},
	{vinsertf128, 2, 1, only, func(i, v int) int { return i + (1-(i>>2^v))*(8-i&4) }},
	{vperm2f128, 2, 4, func(i int) int { return i >> 2 }, func(i, v int) int { return v&3*4 + i&3 }},
	{vpermpd, 1, 2, func(i int) int { return i >> 1 }, func(i, v int) int { return 2*v + i&1 }},
}

// alignedSource describes vpalignr, which shifts a half of its second operand down by some bytes and fills up
// from the first.
func alignedSource(i, bytes int) int {
	word := i&3 + bytes/4
	if bytes%4 != 0 {
		return free
	}
	return i&4 + word&3 + 8*(1-word>>2)
}

// solve returns the immediate with which the step gives the words of a pattern, once some bits of their sources are flipped.
// It looks at no other bits than those of mask.
func (st *step) solve(words []int, flip, mask int) (imm int64, ok bool) {
	var excluded [len(pattern{})]uint32 // by selector, a bit for each value
	for i, source := range words {
		if source == free {
			continue
		}
		values := &excluded[st.selector(i)]
		for value := range 1 << st.bits {
			if from := st.source(i, value); from == free || from&mask != (source^flip)&mask {
				*values |= 1 << value
			}
		}
		if *values == 1<<(1<<st.bits)-1 {
			return 0, false
		}
	}
	for selector, values := range excluded {
		imm |= int64(bits.TrailingZeros32(^values)) << (selector * st.bits)
	}
	return imm, true
}

// stepEitherWay emits a step if it gives a pattern, perhaps with its operands exchanged, and otherwise returns none.
func (s selection) stepEitherWay(st *step, x, y reg, words []int) reg {
	mask := 2*len(words) - 1
	if x == y {
		mask = len(words) - 1
	}
	for way, operands := range [...][2]reg{{x, y}, {y, x}} {
		if imm, ok := st.solve(words, way*len(words), mask); ok {
			return s.share(st.op, imm, operands[:st.operands]...)
		}
	}
	return none
}

// oneStep emits a single instruction that needs no constant, if there is one, and otherwise returns none.
func (s selection) oneStep(x, y reg, p pattern) reg {
	switch {
	case p.follows(func(i, _ int) int { return i }):
		return x
	case p.follows(func(i, _ int) int { return i + len(p) }):
		return y
	}
	for i := range steps {
		if r := s.stepEitherWay(&steps[i], x, y, p[:]); r != none {
			return r
		}
	}
	return none
}

// permute rearranges the words of one register, which always takes one instruction at most.
func (s selection) permute(x reg, p pattern) reg {
	if r := s.oneStep(x, x, p); r != none {
		return r
	}
	if p.follows(func(int, int) int { return 0 }) {
		return s.share(vbroadcastss, 0, x)
	}
	control := s.Lanes(ymm, func(i int) ir.Bits { return ir.Bits(max(p[i], 0)) })
	if p.follows(func(i, source int) int { return i&4 + source&3 }) {
		return s.share(vpermilps, 0, x, control)
	}
	return s.share(vpermps, 0, control, x)
}

func (s selection) shuffle(x, y reg, p pattern) reg {
	within := p.mapped(func(_, source int) int { return source & 7 })
	switch {
	case x == y || p == within:
		return s.permute(x, within)
	case p.exchanged() == within:
		return s.permute(y, within)
	}
	for _, plan := range [...]func(x, y reg, p pattern) reg{s.oneStep, s.slide, s.stepThenPermute, s.stepPerHalf} {
		if r := plan(x, y, p); r != none {
			return r
		}
	}
	from := func(operand int) pattern {
		return p.mapped(func(_, source int) int {
			if source>>3 != operand {
				return free
			}
			return source & 7
		})
	}
	return s.oneStep(s.permute(x, from(0)), s.permute(y, from(1)), p.mapped(func(i, source int) int { return i + source&8 }))
}

// slide takes consecutive words that start in x and end in y, by way of the vector that lies midway.
func (s selection) slide(x, y reg, p pattern) reg {
	for start := 1; start < len(p); start++ {
		if !p.follows(func(i, _ int) int { return start + i }) {
			continue
		}
		middle := s.oneStep(x, y, pattern{4, 5, 6, 7, 8, 9, 10, 11})
		if start < 4 {
			return s.share(vpalignr, 4*int64(start), middle, x)
		}
		return s.share(vpalignr, 4*int64(start-4), y, middle)
	}
	return none
}

// stepThenPermute first collects the words in one register: in their own places, or else with the middle
// quarters exchanged, as taking every other word leaves them.
func (s selection) stepThenPermute(x, y reg, p pattern) reg {
	quarters := pattern{0, 1, 4, 5, 2, 3, 6, 7}
	for _, place := range [...]pattern{
		p.mapped(func(i, _ int) int { return quarters[i] }),
		p.mapped(func(_, source int) int { return source & 7 }),
	} {
		collected, fits := pattern{free, free, free, free, free, free, free, free}, true
		for i, source := range p {
			if source != free {
				fits = fits && (collected[place[i]] == free || collected[place[i]] == source)
				collected[place[i]] = source
			}
		}
		if !fits {
			continue
		}
		if r := s.oneStep(x, y, collected); r != none {
			return s.permute(r, place)
		}
	}
	return none
}

// stepPerHalf makes each half of the result in whichever half its words are, and joins the two. The lower and
// upper results of an interleaving share the first steps.
func (s selection) stepPerHalf(x, y reg, p pattern) reg {
	var made [2]reg
	var join pattern
	for half := range made {
		words := p[4*half:][:4]
		at := max(words[0], words[1], words[2], words[3], 0) & 4
		part := pattern{free, free, free, free, free, free, free, free}
		for i, source := range words {
			part[at+i], join[4*half+i] = source, 8*half+at+i
		}
		if made[half] = s.oneStep(x, y, part); made[half] == none {
			return none
		}
	}
	return s.oneStep(made[0], made[1], join)
}

// joinsReadHalves reports whether a shuffle takes the lower halves of two reads that nothing else uses.
func (s selection) joinsReadHalves(v *ir.Value) bool {
	sources := v.Aux.([]int)
	for lane, source := range sources {
		if half := len(sources) / 2; source != lane+lane/half*half {
			return false
		}
	}
	return codegen.SizeOf(v.Type) == ymmBytes && s.AbsorbsRead(v.Args[0]) && s.AbsorbsRead(v.Args[1])
}

// readHalves reads just those halves, which straddle cache lines less often than whole registers.
func (s selection) readHalves(v *ir.Value) reg {
	low := s.Emit(xmm, inst{Op: regalloc.Load, Size: xmmBytes, Cond: formatOf(v.Type), Mem: s.Address(v.Args[0])})
	high := with(row(vinsertf128, ymm, 1), low, memory)
	high.Mem = s.Address(v.Args[1])
	return s.Emit(v.Type, high)
}
