package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Aliases answers whether two buffers of one function may be the same memory.
type Aliases struct {
	f       *ir.Func
	body    *ir.Block
	answers map[[2]*ir.Value]bool
}

// NewAliases analyses the present body of f.
func NewAliases(f *ir.Func) *Aliases {
	return &Aliases{f: f, body: f.Body, answers: map[[2]*ir.Value]bool{}}
}

// May reports whether buffers x and y, both visible at some point, may be the same memory there.
func (a *Aliases) May(x, y *ir.Value) bool {
	if x == y {
		return true
	}
	pair := [2]*ir.Value{x, y}
	answer, known := a.answers[pair]
	if !known {
		answer = a.search(x, y, map[[2]*ir.Value]bool{})
		a.answers[pair] = answer
	}
	return answer
}

// search traces the younger buffer back to its sources. A pair that it meets again is distinct by
// induction, which is what keeps two buffers apart when a loop swaps them.
func (a *Aliases) search(x, y *ir.Value, visited map[[2]*ir.Value]bool) bool {
	if x.ID < y.ID {
		x, y = y, x
	}
	switch {
	case visited[[2]*ir.Value{x, y}], x.IsConst(), y.IsConst(): // a constant buffer has no elements
		return false
	case x == y, len(visited) > maxTracedPairs:
		return true
	}
	visited[[2]*ir.Value{x, y}] = true
	fromX, fromY := sources(x), sources(y)
	switch {
	case fromX != nil && mergeTogether(x, y):
		for i := range fromX {
			if a.search(fromX[i], fromY[i], visited) {
				return true
			}
		}
		return false
	case fromX != nil:
		return slices.ContainsFunc(fromX, func(from *ir.Value) bool { return a.search(from, y, visited) })
	case isFresh(x), isTable(x), isTable(y):
		return false
	}
	return !a.f.DisjointParams || x.Block != a.body || x.Op != ir.OpParam || y.Op != ir.OpParam
}

func isFresh(buffer *ir.Value) bool { return buffer.Op == ir.OpAlloc || buffer.Op == ir.OpStack }

// isTable reports whether a buffer comes from a lookup, so that nothing that is written can be the same.
func isTable(buffer *ir.Value) bool { return buffer.Op == ir.OpResult && buffer.Owner.IsLookup() }

// mergeTogether reports whether x and y always take their i-th sources at the same time.
func mergeTogether(x, y *ir.Value) bool {
	return x.Op == y.Op && (x.Op == ir.OpParam && x.Block == y.Block ||
		x.Op == ir.OpResult && x.Owner == y.Owner || x.Op == ir.OpSelect && x.Args[0] == y.Args[0])
}

// sources returns the values that v is always one of, or nil if it originates here.
func sources(v *ir.Value) []*ir.Value {
	switch {
	case v.Op == ir.OpPin:
		return v.Args
	case v.Op == ir.OpSelect:
		return v.Args[1:]
	case v.Op == ir.OpParam && v.Block.Owner != nil:
		loop := v.Block.Owner
		k := slices.Index(loop.Carried(), v)
		return append(loop.Arriving(k), loop.Initial()[k])
	case v.Op == ir.OpResult && len(v.Owner.Blocks) > 0:
		k := slices.Index(v.Owner.Results, v)
		if v.Owner.Op == ir.OpFor {
			return v.Owner.Carried()[k : k+1]
		}
		return v.Owner.Arriving(k)
	}
	return nil
}

// Effects is what a block does to memory.
type Effects struct {
	Accesses []*ir.Value
	// Written lists each buffer that a store or atomic names, once.
	Written []*ir.Value
	// Opaque is an operation that may read or write anything, if there is one.
	Opaque *ir.Value

	writes int // among the accesses
}

// These limits, far above what a loop written by hand has, keep the analyses from taking quadratic time.
const (
	maxComparedPairs   = 1 << 17
	maxComparedBuffers = 128
	maxTracedPairs     = 256
)

// isVast reports whether there are too many accesses to compare each write with all the others.
func (e Effects) isVast() bool { return e.writes*len(e.Accesses) > maxComparedPairs }

// arePlain reports whether the effects are loads and stores alone. In a parallel loop no iteration then sees another's.
func (e Effects) arePlain() bool {
	return e.Opaque == nil && !slices.ContainsFunc(e.Accesses, func(v *ir.Value) bool { return v.Op == ir.OpAtomic })
}

// EffectsOf gathers the effects of blocks and all that they contain.
func EffectsOf(blocks ...*ir.Block) Effects {
	var e Effects
	written := map[*ir.Value]bool{}
	for _, block := range blocks {
		for v := range block.All() {
			switch {
			case v.IsAccess():
				e.Accesses = append(e.Accesses, v)
				if v.Op == ir.OpLoad {
					continue
				}
				if e.writes++; !written[v.Buffer()] {
					e.Written, written[v.Buffer()] = append(e.Written, v.Buffer()), true
				}
			case e.Opaque == nil && isOpaque(v):
				e.Opaque = v
			}
		}
	}
	return e
}

// MayWrite reports whether the effects may change a buffer.
func (e Effects) MayWrite(buffer *ir.Value, aliases *Aliases) bool {
	return e.Opaque != nil || len(e.Written) > maxComparedBuffers ||
		slices.ContainsFunc(e.Written, func(w *ir.Value) bool { return aliases.May(w, buffer) })
}

func isOpaque(v *ir.Value) bool {
	switch v.Op {
	case ir.OpService, ir.OpExit, ir.OpBarrier:
		return !v.IsLookup()
	case ir.OpCall:
		return !v.Callee().Isolated
	}
	return false
}
