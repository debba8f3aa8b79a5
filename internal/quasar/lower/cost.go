package lower

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
)

// What an element of a large array costs, in additions.
const (
	divideCost = 4
	loadCost   = 6
	storeCost  = 2 * loadCost // the line is read first
	mathCost   = 30
	// loopCost is that of an element that takes a loop, which is never worth running twice.
	loopCost = 1000
)

// The functions that cost an addition or two, and those that cost a division.
var (
	cheapFunctions = []string{
		"+", "-", "*", "^", "==", "!=", "<", "<=", ">", ">=", "&&", "||", "!", "min", "max", "and", "or", "xor", "not", "shl", "shr",
		"abs", "sign", "floor", "ceil", "frac", "int", "float", "saturate", "clamp", "lerp", "ifelse", "isnan", "complex", "real", "imag", "conj",
	}
	dividingFunctions = []string{"/", "sqrt", "rsqrt", "round", "mod", "periodize", "mirror_ext", "nextpow2"}
)

// Work returns about what a function of real numbers costs, in additions.
func Work(fn *numeric.Func) int {
	switch {
	case slices.Contains(cheapFunctions, fn.Name):
		return 1
	case slices.Contains(dividingFunctions, fn.Name):
		return divideCost
	default:
		return mathCost
	}
}

// workOf returns the cost of a function on operands with some types. Those that are arrays have an empty number.
func workOf(fn *numeric.Func, elems []array.Elem, numbers []number) int {
	work, exponent := Work(fn), numbers[len(numbers)-1].Re
	if fn.Name == numeric.Pow.Name && exponent != nil && exponent.IsConst() {
		work = 1
	}
	switch isComplex := slices.ContainsFunc(elems, array.Elem.IsComplex); {
	case isComplex && fn.Name == "abs":
		return mathCost
	case isComplex:
		return 4 * work
	}
	return work
}

// cost returns what it takes to compute an element, up to loopCost. An operand that is broadcast is in the cache.
func (z *lazy) cost() int {
	total, pending := 0, []tensor{z}
	for i := 0; i < len(pending) && total < loopCost; i++ {
		t := pending[i]
		switch inner, ok := t.(*lazy); {
		case ok && (i == 0 || !inner.origin.inMemory):
			total, pending = total+max(inner.work, 1), appendNew(pending, inner.operands...)
		case len(withoutOnes(t.header().extents)) < len(withoutOnes(z.extents)):
			total++
		default:
			total += loadCost
		}
	}
	return total
}

// isWorthStoring reports whether memory is cheaper than computing the array for each of its uses so far.
func (z *lazy) isWorthStoring() bool {
	return z.uses > 1 && (z.uses-1)*z.cost() > storeCost+z.uses*(loadCost+2)
}

// readOften returns an array in a state that suits reading each element so many times.
func (l *lowerer) readOften(t tensor, times *ir.Value) tensor {
	if z, ok := t.(*lazy); ok && !isChannels(times) && z.cost() > loadCost+2 {
		return l.inMemory(z)
	}
	return t
}
