package opt

import (
	"math"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Dependences decides whether different iterations of a loop can touch the same element.
type Dependences struct {
	aliases *Aliases
	affines Affines
	effects map[*ir.Value]Effects // by loop
	// byPixel counts two accesses as meeting even if their last indices differ.
	byPixel bool
}

// NewDependences analyses the present body of f.
func NewDependences(f *ir.Func) Dependences {
	return Dependences{aliases: NewAliases(f), affines: Affines{}, effects: map[*ir.Value]Effects{}}
}

// isPrivate reports whether no parallel loop around an access lets another iteration touch its element.
func (d Dependences) isPrivate(access *ir.Value) bool {
	for block := access.Block; block.Owner != nil; block = block.Parent {
		if loop := block.Owner; loop.Op == ir.OpFor && loop.Schedule() >= ir.Parallel && !d.IsPrivateIn(loop, access) {
			return false
		}
	}
	return true
}

// IsPrivateIn reports whether no other iteration of a loop touches the element of an access.
func (d Dependences) IsPrivateIn(loop, access *ir.Value) bool {
	effects, known := d.effects[loop]
	if !known {
		effects = EffectsOf(loop.Body())
		d.effects[loop] = effects
	}
	return effects.Opaque == nil && !effects.isVast() && d.conflict(loop, access, effects.Accesses) == nil
}

// conflict returns an access among others that may meet write in another iteration of loop, or nil.
func (d Dependences) conflict(loop, write *ir.Value, others []*ir.Value) *ir.Value {
	if buffer := write.Buffer(); buffer.Op == ir.OpAlloc && loop.Body().Defines(buffer) {
		return nil // each iteration has its own
	}
	for _, other := range others {
		if d.aliases.May(write.Buffer(), other.Buffer()) && !d.apart(loop, write, other) {
			return other
		}
	}
	return nil
}

// apart reports whether some dimension tells x in one iteration from y in any other.
func (d Dependences) apart(loop, x, y *ir.Value) bool {
	if x.View() != y.View() || loop.Body().Defines(x.View()) {
		return false
	}
	indices := x.Indices()
	if d.byPixel {
		indices = indices[:len(indices)-1]
	}
	for k, i := range indices {
		j := y.Indices()[k]
		if d.stridesApart(loop, x, y, i, j) || d.rowsApart(loop, x, y, i, j) || orderedApart(loop, i, j) || orderedApart(loop, j, i) {
			return true
		}
	}
	return d.coloursApart(loop, indices, y.Indices()[:len(indices)])
}

// coloursApart reports whether two places always have different colours on a chessboard, as in a red-black sweep.
func (d Dependences) coloursApart(loop *ir.Value, x, y []*ir.Value) bool {
	movingX, fixedX := d.parityOf(x).Split(loop.Body())
	movingY, fixedY := d.parityOf(y).Split(loop.Body())
	gap := fixedX.Plus(fixedY, -1)
	return gap.Constant%2 != 0 && !slices.ContainsFunc(slices.Concat(movingX.Terms, movingY.Terms, gap.Terms), func(t Term) bool { return t.Factor%2 != 0 })
}

// parityOf returns a form that is odd just when the sum of some values is.
func (d Dependences) parityOf(values []*ir.Value) (sum Affine) {
	for _, v := range values {
		form := d.affines.Of(v)
		sum.Constant += form.Constant & 1
		for _, t := range form.Terms {
			term := atomOf(t.Atom)
			if op := t.Atom.Op; op == ir.OpAnd && t.Atom.Args[1].IsInt(1) || (op == ir.OpRem || op == ir.OpWrap) && t.Atom.Args[1].IsInt(2) {
				term = d.affines.Of(t.Atom.Args[0])
			}
			sum = sum.Plus(term, t.Factor&1)
		}
	}
	return sum
}

// stridesApart handles indices stride*counter + invariant + bounded, as in a[3*i+c].
func (d Dependences) stridesApart(loop, x, y, i, j *ir.Value) bool {
	formI, formJ := d.affines.Of(i), d.affines.Of(j)
	stride := formI.Factor(loop.Index())
	if stride != formJ.Factor(loop.Index()) {
		return false
	}
	varyingI, fixedI := formI.without(loop.Index()).Split(loop.Body())
	varyingJ, fixedJ := formJ.without(loop.Index()).Split(loop.Body())
	fixed, u, w := fixedI.Plus(fixedJ, -1).Range(), varyingI.Range(), varyingJ.Range()
	gap := ir.Range{Min: fixed.Min + u.Min - w.Max, Max: fixed.Max + u.Max - w.Min}
	if !gap.Within(-maxFactor, maxFactor) {
		return false
	}
	if stride == 0 {
		return gap.Min > 0 || gap.Max < 0
	}
	stride = abs(stride)
	// The iterations collide if the gap can be a multiple of the stride other than zero.
	first, last := FloorDiv(gap.Min+stride-1, stride), FloorDiv(gap.Max, stride)
	if first <= last && (first != 0 || last != 0) {
		return false
	}
	return stride*MaxTrips(loop)+gap.Max-gap.Min <= math.MaxUint32 || alwaysRuns(x, loop) && alwaysRuns(y, loop)
}

// rowsApart handles an index that the program flattened itself: counter*n + column, with 0 <= column < n.
func (d Dependences) rowsApart(loop, x, y, i, j *ir.Value) bool {
	varyingI, fixedI := d.affines.Of(i).Split(loop.Body())
	varyingJ, fixedJ := d.affines.Of(j).Split(loop.Body())
	if gap := fixedI.Plus(fixedJ, -1); len(gap.Terms) > 0 || gap.Constant != 0 {
		return false
	}
	row := rowStart(loop, varyingI)
	return row != nil && row == rowStart(loop, varyingJ) &&
		(row.Range.Min >= 0 || alwaysRuns(x, loop) && alwaysRuns(y, loop))
}

// rowStart returns the product counter*n if index is that plus a column below n.
func rowStart(loop *ir.Value, index Affine) *ir.Value {
	if len(index.Terms) != 2 || index.Terms[0].Factor != 1 || index.Terms[1].Factor != 1 {
		return nil
	}
	for k, term := range index.Terms {
		row, column := term.Atom, index.Terms[1-k].Atom
		if row.Op != ir.OpMul || row.Args[1] != loop.Index() || loop.Body().Defines(row.Args[0]) {
			continue
		}
		if column.Range.Min >= 0 && ir.IsLess(column, row.Args[0]) {
			return row
		}
	}
	return nil
}

// orderedApart handles an invariant index that lies outside all that the other takes, as the pivot row
// does in an elimination.
func orderedApart(loop, invariant, other *ir.Value) bool {
	return !loop.Body().Defines(invariant) && (ir.IsLess(invariant, other) || ir.IsLess(other, invariant))
}

// alwaysRuns reports whether every iteration makes the access or fails. Its index then cannot leave the
// array and wrap around into it again.
func alwaysRuns(access, loop *ir.Value) bool {
	for block := access.Block; block != loop.Body(); block = block.Parent {
		if inner := block.Owner; inner.Op != ir.OpFor || loop.Body().Defines(inner.Args[0]) || loop.Body().Defines(inner.Args[1]) {
			return false
		}
	}
	return access.Predicate().IsTrue()
}

// FloorDiv divides, rounding down.
func FloorDiv(x, positive int64) int64 {
	if x < 0 {
		x -= positive - 1
	}
	return x / positive
}

// Distinct reports whether two accesses in one iteration certainly touch different elements.
func (d Dependences) Distinct(x, y *ir.Value) bool {
	if x.View() != y.View() {
		return !d.aliases.May(x.Buffer(), y.Buffer())
	}
	for k, i := range x.Indices() {
		j := y.Indices()[k]
		gap := d.affines.Of(i).Plus(d.affines.Of(j), -1).Range()
		if gap.Within(1, math.MaxUint32) || gap.Within(-math.MaxUint32, -1) || ir.IsLess(i, j) || ir.IsLess(j, i) {
			return true
		}
	}
	return false
}

// ComesFromMemory reports whether a few pure operations lead from a load to v.
func ComesFromMemory(v *ir.Value) bool {
	const farthest = 6
	return v.ComesFrom(farthest, func(x *ir.Value) bool { return x.Op == ir.OpLoad })
}
