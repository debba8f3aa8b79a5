package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Affine is a constant plus multiples of i32 values. Read in exact arithmetic, it equals the value
// that it came from modulo 2^32, and so equals it outright whenever it fits 32 bits.
type Affine struct {
	Terms    []Term // by the ID of the atom
	Constant int64
}

// Term is a multiple of a value that is not taken apart any further.
type Term struct {
	Atom   *ir.Value
	Factor int64
}

// These bounds keep the exact value of any Affine inside an int64.
const (
	maxTerms    = 12
	maxFactor   = 1 << 24
	maxConstant = 1 << 40
)

func atomOf(v *ir.Value) Affine {
	if v.IsConst() {
		return Affine{Constant: v.Int}
	}
	return Affine{Terms: []Term{{v, 1}}}
}

// Plus returns a + factor*b.
func (a Affine) Plus(b Affine, factor int64) Affine {
	sum := Affine{Terms: slices.Clone(a.Terms), Constant: a.Constant + factor*b.Constant}
	for _, t := range b.Terms {
		i, found := slices.BinarySearchFunc(sum.Terms, t.Atom.ID, func(u Term, id int32) int { return int(u.Atom.ID - id) })
		if !found {
			sum.Terms = slices.Insert(sum.Terms, i, Term{Atom: t.Atom})
		}
		if sum.Terms[i].Factor += factor * t.Factor; sum.Terms[i].Factor == 0 {
			sum.Terms = slices.Delete(sum.Terms, i, i+1)
		}
	}
	return sum
}

func (a Affine) plusConstant(c int64) Affine { return Affine{a.Terms, a.Constant + c} }

// Factor returns the multiple of atom in a.
func (a Affine) Factor(atom *ir.Value) int64 {
	for _, t := range a.Terms {
		if t.Atom == atom {
			return t.Factor
		}
	}
	return 0
}

// Split separates the terms that are defined in block from the rest, which keeps the constant.
func (a Affine) Split(block *ir.Block) (inside, outside Affine) {
	outside.Constant = a.Constant
	for _, t := range a.Terms {
		if block.Defines(t.Atom) {
			inside.Terms = append(inside.Terms, t)
		} else {
			outside.Terms = append(outside.Terms, t)
		}
	}
	return inside, outside
}

func (a Affine) without(atom *ir.Value) Affine { return a.Plus(atomOf(atom), -a.Factor(atom)) }

// Range bounds the exact value of a.
func (a Affine) Range() ir.Range {
	r := ir.Range{Min: a.Constant, Max: a.Constant}
	for _, t := range a.Terms {
		lo, hi := t.Factor*t.Atom.Range.Min, t.Factor*t.Atom.Range.Max
		r.Min, r.Max = r.Min+min(lo, hi), r.Max+max(lo, hi)
	}
	return r
}

// Emit computes a in the integer type t from the copies of its atoms, outermost first so that
// partial sums leave the loops that they do not depend on.
func (a Affine) Emit(r *ir.Rewriter, t ir.Type) *ir.Value {
	terms := slices.Clone(a.Terms)
	slices.SortStableFunc(terms, func(x, y Term) int { return x.Atom.Block.Depth - y.Atom.Block.Depth })
	sum := r.Zero(t)
	for _, term := range terms {
		sum = r.Add(sum, r.Mul(r.Convert(t, r.Map(term.Atom)), r.IntOf(t, term.Factor)))
	}
	return r.Add(sum, r.IntOf(t, a.Constant))
}

func (a Affine) isModest() bool {
	return len(a.Terms) <= maxTerms && abs(a.Constant) <= maxConstant &&
		!slices.ContainsFunc(a.Terms, func(t Term) bool { return abs(t.Factor) > maxFactor })
}

func abs(n int64) int64 { return max(n, -n) }

// Affines finds and remembers the affine forms of i32 values. An entry may be set to assume a form.
type Affines map[*ir.Value]Affine

// Of returns the affine form of v.
func (known Affines) Of(v *ir.Value) Affine {
	form, ok := known[v]
	if !ok {
		if form = known.derive(v); !form.isModest() {
			form = atomOf(v)
		}
		known[v] = form
	}
	return form
}

func (known Affines) derive(v *ir.Value) Affine {
	switch v.Op {
	case ir.OpAdd:
		return known.Of(v.Args[0]).Plus(known.Of(v.Args[1]), 1)
	case ir.OpSub:
		return known.Of(v.Args[0]).Plus(known.Of(v.Args[1]), -1)
	}
	if factor, ok := ConstantFactor(v); ok && abs(factor) <= 1<<20 {
		return Affine{}.Plus(known.Of(v.Args[0]), factor)
	}
	return atomOf(v)
}

// ConstantFactor reports whether the i32 v is its first operand times a constant.
func ConstantFactor(v *ir.Value) (int64, bool) {
	switch {
	case v.Op == ir.OpNeg:
		return -1, true
	case v.Op == ir.OpMul && v.Args[1].IsConst():
		return v.Args[1].Int, true
	case v.Op == ir.OpShl && v.Args[1].IsConst():
		return 1 << (v.Args[1].Int & 31), true
	}
	return 0, false
}
