package vectorize

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// chooseParts returns how many vectors run side by side: as many as the registers hold, within a limit on code size.
func (l *loopEmitter) chooseParts() int {
	const maxParts, maxOperations, maxLanes, longChain = 4, 900, 64, 14
	pressure, operations := l.pressure()
	registers := l.ISA.Machine().VectorRegisters()
	switch {
	case l.slides != nil && l.countWeights() > registers:
		pressure += l.slidingChannels() + 1 // the weights stay in memory, and each part saves a load of them
	case l.slides != nil:
		// Loads are scarce, so the weights must stay in registers beside each part's anchors.
		registers, pressure = max(registers-l.countWeights(), registers*5/8), pressure+l.slidingChannels()
	case l.longestChain() > longChain:
		registers *= 4 // waiting costs more than spilling
	}
	fitting := registers / pressure
	if len(l.squares) > 0 {
		fitting = min(fitting, 1+int(ir.BoolBits(len(l.squares) <= l.lanes()))) // a transposition fills the registers
	}
	if state := l.recurrentState(); state > 0 {
		const temporaries = 3 // the parts take turns with them
		fitting = max(fitting, (registers-temporaries)/state)
	}
	if sums := len(l.loop.Carried()); sums >= bandHeight {
		fitting = min(fitting, l.ISA.Machine().VectorRegisters()/2/sums) // that many hide each other's latency
	}
	parts := min(maxParts*32/l.commonBits(), maxLanes/l.lanes(), fitting, maxOperations/operations)
	parts = min(parts, l.privateParts())
	if trips := int(opt.MaxTrips(l.loop)); trips < 8*parts*l.lanes() {
		for parts > 1 && (trips/l.lanes())%parts != 0 {
			parts--
		}
	}
	return max(parts, 1)
}

// pressure returns the most registers that one part's values take at once, and the number of those values.
func (l *loopEmitter) pressure() (most, operations int) {
	type life struct{ start, end int }
	lives, position := map[*ir.Value]life{}, 0
	for v := range l.loop.Body().All() {
		if isRare(v.Block, l.loop.Body()) {
			continue
		}
		position++
		for _, arg := range v.Args {
			if known, ok := lives[arg]; ok {
				lives[arg] = life{known.start, position}
			} else if l.of(arg).varying {
				lives[arg] = life{position - 1, position}
			}
		}
		if l.of(v).varying {
			lives[v] = life{position, position}
		}
	}
	change := make([]int, position+1)
	for v, span := range lives {
		change[span.start] += v.Type.Bits() / 32
		change[span.end] -= v.Type.Bits() / 32
	}
	live := 0
	for _, delta := range change {
		live += delta
		most = max(most, live)
	}
	return max(most, 1), max(len(lives), 1)
}

// longestChain returns the most varying operations in a row that each need the one before. Adding one more
// loaded tap does not count, since the next vector's loads keep the processor busy meanwhile.
func (l *loopEmitter) longestChain() (longest int) {
	chains := map[*ir.Value]int{}
	for v := range l.loop.Body().All() {
		if !l.of(v).varying || isRare(v.Block, l.loop.Body()) {
			continue
		}
		for _, arg := range v.Args {
			chains[v] = max(chains[v], chains[arg])
		}
		if !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op == ir.OpLoad }) {
			chains[v]++
		}
		longest = max(longest, chains[v])
	}
	return longest
}

// recurrentState returns the registers that one part keeps across the rounds of a short inner loop which
// lanes leave one by one, or 0 if there is none. Each round must wait for the one before.
func (l *loopEmitter) recurrentState() (state int) {
	const short = 20
	inner := l.loop.Body().Find(func(v *ir.Value) bool { return v.Op == ir.OpLoop && l.sheds[v] && v.Body().Size() <= short })
	if inner == nil || inner.Body().Escape() == nil {
		return 0
	}
	for _, x := range slices.Concat(inner.Carried(), inner.Body().Escape().Owner.Results) {
		if l.of(x).varying {
			state += x.Type.Bits() / 32
		}
	}
	return state + 1 // the mask
}

func isRare(block, within *ir.Block) bool {
	for ; block != within; block = block.Parent {
		if owner := block.Owner; owner.Op == ir.OpIf && owner.Int != 0 && block == owner.Blocks[0] {
			return true
		}
	}
	return false
}
