package lower

import (
	"fmt"
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
)

// A merge makes a scalar of a number that is an int on only some paths, while the interpreter keeps the int. In host
// code that is accepted unless it shows: where the int is multiplied beyond what a scalar holds exactly, as in a
// hash or a random number generator, or where a real number would print as a complex one.

// formerInt is the int that a scalar may stand for.
type formerInt struct {
	source    *ir.Value
	magnitude float64
}

// asInt returns what is known of the int that a number is, or may stand for.
func (l *lowerer) asInt(n number) (formerInt, bool) {
	if n.Elem == array.Int32 {
		return formerInt{n.Re, float64(max(-n.Re.Range.Min, n.Re.Range.Max))}, true
	}
	former, ok := l.formerInts[n.Re]
	return former, ok && n.Im == nil
}

func (l *lowerer) exactLimit() float64 {
	if l.Scalar == array.Float32 {
		return exactInts
	}
	return math.MaxInt32
}

// doubt refuses the region, unless this pass turns out to have guessed some type wrongly.
func (l *lowerer) doubt(format string, args ...any) {
	if l.doubted == nil {
		l.doubted = &Refusal{Site: l.b.Site, Reason: fmt.Sprintf(format, args...)}
	}
}

// noteWidening records what a merged number was on its paths.
func (m *merge) noteWidening(slot int, merged symbol) {
	l := m.l
	n, ok := merged.(number)
	if !ok || l.isDevice() || n.Elem.IsInteger() || n.Re.IsConst() {
		return
	}
	for _, arrived := range m.paths {
		was, ok := l.load(m.on(arrived, slot)).(number)
		if !ok {
			continue
		}
		if n.Im != nil && was.Im == nil && !m.decision.isLoop {
			l.doubt("a number is real on one path and complex on another")
		}
		if former, isInt := l.asInt(was); isInt && n.Im == nil && former.magnitude >= l.formerInts[n.Re].magnitude {
			if l.formerInts[n.Re] = former; was.Re.IsConst() && former.magnitude > l.exactLimit() {
				l.doubt("a number is a large int on one path and a scalar on another")
			}
		}
	}
}

// followFormerInts notes that the result of an operation on ints, and scalars that may be ints, may be one too.
func (l *lowerer) followFormerInts(fn *numeric.Func, args []number, result number) {
	if len(l.formerInts) == 0 || !result.Elem.IsFloat() || result.Re.IsConst() {
		return
	}
	var outcome formerInt
	operands, elems := make([]formerInt, len(args)), make([]array.Elem, len(args))
	for i, arg := range args {
		former, ok := l.asInt(arg)
		if !ok {
			return
		}
		operands[i], elems[i] = former, array.Int32
		if outcome.magnitude += former.magnitude; arg.Elem.IsFloat() {
			outcome.source = former.source
		}
	}
	if elem, _ := fn.Result(l.Scalar, elems...); elem != array.Int32 {
		return
	}
	switch fn {
	case numeric.Mul:
		outcome.magnitude = operands[0].magnitude * operands[1].magnitude
	case numeric.IntPow:
		outcome.magnitude = math.Pow(operands[0].magnitude, operands[1].magnitude)
	}
	if l.formerInts[result.Re] = outcome; (fn == numeric.Mul || fn == numeric.IntPow) && outcome.magnitude > l.exactLimit() {
		l.wantConstant(operands[0].source, operands[1].source)
		l.doubt("it multiplies a number that is an int on one path and a scalar on another")
	}
}
