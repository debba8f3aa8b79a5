package numeric

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
)

// MaxArgs is the most operands that any Func takes.
const MaxArgs = 3

// Func is an operator or a function of numbers, which applies to arrays element by element.
type Func struct {
	Name string
	// Params names the operands, as in "x, y". Those in brackets may be left out.
	Params string
	Doc    string

	domain domain
	build  builder
	cache  [2]evaluators // by precision
}

// A builder gets operands whose parts all have one type, from the function's domain. Real operands stay
// real beside complex ones. The type of what it returns is the function's result type.
type builder func(b *ir.Builder, x []Term) Term

// domain is the set of types that a builder handles.
type domain uint8

const (
	integers domain = 1 << iota // without it, integers become scalars
	floats                      // without it, floats are truncated to `int`
	complexes
	mixedSigns // a Uint64 and a signed integer stay as they are, but for their width
	exponents  // the second operand is an exponent, on whose value the builder may depend

	reals   = integers | floats
	inexact = floats | complexes
	numbers = reals | complexes
)

// Arity returns the least and the most operands that f takes.
func (f *Func) Arity() (least, most int) {
	most = strings.Count(f.Params, ",") + 1
	return most - strings.Count(f.Params, "["), most
}

// Build emits f. The error says why it cannot take these operands.
func (f *Func) Build(b *ir.Builder, scalar array.Elem, args ...Term) (Term, error) {
	if err := f.checkArity(len(args)); err != nil {
		return Term{}, err
	}
	args = slices.Clone(args)
	common := array.Int32
	for i, x := range args {
		if x.Elem.IsComplex() && f.domain&complexes == 0 {
			return Term{}, fmt.Errorf("%s does not take complex numbers", f.Name)
		}
		if x.Elem.IsFloat() && f.domain&floats == 0 {
			args[i] = truncated(b, x, array.Int32, Saturating)
		}
		common = max(common, args[i].Elem.Part())
	}
	if common.IsInteger() && f.domain&integers == 0 {
		common = scalar
	}
	for i, x := range args {
		if common.IsFloat() {
			args[i] = toFloat(b, x, common)
			continue
		}
		args[i] = Term{Elem: common, Re: b.Convert(PartType(common), x.Re)}
		if f.domain&mixedSigns != 0 && x.Elem != array.Uint64 {
			args[i] = Real(args[i].Re)
		}
	}
	return f.build(b, args), nil
}

func (f *Func) checkArity(count int) error {
	switch least, most := f.Arity(); {
	case count >= least && count <= most:
		return nil
	case least < most:
		return fmt.Errorf("%s takes %d or %d arguments, got %d", f.Name, least, most, count)
	case most == 1:
		return fmt.Errorf("%s takes 1 argument, got %d", f.Name, count)
	default:
		return fmt.Errorf("%s takes %d arguments, got %d", f.Name, most, count)
	}
}
