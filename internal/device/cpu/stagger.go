package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// A processor holds only so many waiting operations, so one long chain after another leaves it idle. Staggering
// fills each chain's waits with the start of the next, by scheduling for a simple model of a processor.

const (
	issueWidth, multipliers = 4, 2
	// lookAhead is how far an operation may move up, which bounds the values that it adds to the registers.
	lookAhead = 64
)

// latency returns roughly how many cycles an operation takes.
func latency(v *ir.Value) int {
	switch v.Op {
	case ir.OpDiv, ir.OpSqrt:
		return 12
	case ir.OpFMA:
		return 4
	case ir.OpMul, ir.OpConvert, ir.OpWiden, ir.OpNarrow, ir.OpSplat:
		return 3
	case ir.OpAdd, ir.OpSub:
		if v.Type.IsFloat() {
			return 3
		}
	}
	return 1
}

// hasLongChain reports whether a block computes for a long time from what it has loaded, as a math function does.
func hasLongChain(block *ir.Block) bool {
	const long = 48 // cycles
	cycles := map[*ir.Value]int{}
	for _, v := range block.Values {
		if !v.Type.IsVector() || !v.Op.IsPure() || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Op == ir.OpRead }) {
			continue
		}
		for _, arg := range v.Args {
			cycles[v] = max(cycles[v], cycles[arg])
		}
		joinsChains := v.Op == ir.OpAdd && cycles[v.Args[0]] > 0 && cycles[v.Args[1]] > 0 // which overlap as they stand
		if latency(v) > 1 && !joinsChains {
			cycles[v] += latency(v)
		}
		if cycles[v] >= long {
			return true
		}
	}
	return false
}

// stagger reorders each run of pure operations and reads in a block.
func stagger(block *ir.Block) {
	for rest := block.Values; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(v *ir.Value) bool { return !v.Op.IsPure() && v.Op != ir.OpRead })
		if end < 0 {
			end = len(rest)
		}
		if end > maxShortBody {
			staggerRun(rest[:end])
		}
		rest = rest[min(end+1, len(rest)):]
	}
}

// waiting is an operation that has yet to be scheduled.
type waiting struct {
	*ir.Value
	users   []int
	missing int // operands that are not scheduled either
	readyAt int
}

// dependencesOf links each operation of a run to those that use it.
func dependencesOf(run []*ir.Value) []waiting {
	pending, places := make([]waiting, len(run)), make(map[*ir.Value]int, len(run))
	for i, v := range run {
		pending[i].Value = v
		for _, arg := range v.Args {
			if at, ok := places[arg]; ok {
				pending[at].users = append(pending[at].users, i)
				pending[i].missing++
			}
		}
		places[v] = i
	}
	return pending
}

func multiplies(v *ir.Value) bool {
	return v.Type.IsFloat() && (v.Op == ir.OpFMA || v.Op == ir.OpMul || v.Op == ir.OpDiv || v.Op == ir.OpLesser || v.Op == ir.OpGreater)
}

func staggerRun(run []*ir.Value) {
	pending, ordered := dependencesOf(run), run[:0]
	for cycle, first := 0, 0; first < len(pending); cycle++ {
		issued, products := 0, 0
		for i := first; i < min(first+lookAhead, len(pending)) && issued < issueWidth; i++ {
			w := &pending[i]
			if w.Value == nil || w.missing > 0 || w.readyAt > cycle || multiplies(w.Value) && products == multipliers {
				continue
			}
			for _, user := range w.users {
				pending[user].missing--
				pending[user].readyAt = max(pending[user].readyAt, cycle+latency(w.Value))
			}
			issued, products = issued+1, products+int(ir.BoolBits(multiplies(w.Value)))
			ordered, w.Value = append(ordered, w.Value), nil
		}
		for first < len(pending) && pending[first].Value == nil {
			first++
		}
	}
}

// shareConstants loads a constant once for neighbouring operations, which would otherwise each fetch it from memory.
func shareConstants(f *ir.Func, block *ir.Block) {
	const fewestUses, reach = 3, 16
	values := block.Values
	block.Values = make([]*ir.Value, 0, len(values))
	for at, v := range values {
		for _, constant := range v.Args {
			if !constant.IsConst() || !constant.Type.IsVector() || !constant.Type.IsFloat() || constant.Int == 0 {
				continue
			}
			var users []*ir.Value
			for _, user := range values[at:min(at+reach, len(values))] {
				if user.Op.IsPure() && user.Uses(constant) {
					users = append(users, user)
				}
			}
			if len(users) < fewestUses {
				continue
			}
			loaded := f.Insert(block, len(block.Values), ir.OpPin, constant)
			for _, user := range users {
				for i, arg := range user.Args {
					if arg == constant {
						user.Args[i] = loaded
					}
				}
			}
		}
		block.Values = append(block.Values, v)
	}
}
