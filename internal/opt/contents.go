package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// Contents knows where the elements of a function's arrays are not worth keeping. It follows the arrays that
// are only ever indexed, through views of one size.
type Contents struct {
	module  *ir.Module
	aliases *Aliases
	// tracked has a view of each such array.
	tracked map[*ir.Value]*ir.Value
	// searched counts the operations that DeadAfter has looked at, to keep it linear.
	searched int
}

// NewContents analyses the present body of the entry function.
func NewContents(m *ir.Module) *Contents {
	f := m.Funcs[0]
	c := &Contents{module: m, aliases: NewAliases(f), tracked: map[*ir.Value]*ir.Value{}}
	lost := map[*ir.Value]bool{}
	for v := range f.Body.All() {
		for _, arg := range v.Args {
			if !arg.IsBuffer() {
				continue
			}
			isOriginal := arg.Op == ir.OpAlloc || arg.Op == ir.OpParam && arg.Block == f.Body && f.DisjointParams && !m.ParamsSurvive
			if known := c.tracked[arg]; !isOriginal || v.Op != ir.OpView || known != nil && !sameProduct(known.Extents(), v.Extents()) {
				lost[arg] = true
				delete(c.tracked, arg)
			} else if !lost[arg] {
				c.tracked[arg] = v
			}
		}
	}
	return c
}

// sameProduct reports whether two lists of extents plainly have the same product.
func sameProduct(x, y []*ir.Value) bool {
	constantX, othersX := factorise(x)
	constantY, othersY := factorise(y)
	return constantX == constantY && slices.Equal(othersX, othersY)
}

func factorise(extents []*ir.Value) (constant int32, others []int32) {
	const mostFactors = 32
	constant = 1
	for pending := slices.Clone(extents); len(pending) > 0; pending = pending[1:] {
		switch v := pending[0]; {
		case v.IsConst():
			constant *= int32(v.Int)
		case v.Op == ir.OpMul && len(pending)+len(others) < mostFactors:
			pending = append(pending, v.Args...)
		default:
			others = append(others, v.ID)
		}
	}
	slices.Sort(others)
	return constant, others
}

// Overwrites reports whether a loop nest stores every element of an array and reads none.
func (c *Contents) Overwrites(nest, buffer *ir.Value) bool {
	if nest.Op != ir.OpFor || c.tracked[buffer] == nil || EffectsOf(nest.Body()).Opaque != nil {
		return false
	}
	found, ok := findFill(buffer, nest)
	for d, s := range found.loops {
		ok = ok && s.offset == 0 && s.loop.Args[0].IsInt(0) && s.loop.Args[1] == found.view.Extents()[d]
	}
	return ok && !found.reads
}

// DeadAfter emits, where r stands at an old operation, a condition under which nothing will read what an
// array holds after that operation.
func (c *Contents) DeadAfter(r *ir.Rewriter, v, buffer *ir.Value) *ir.Value {
	if c.tracked[buffer] == nil {
		return r.Bool(false)
	}
	block := v.Block
	switch c.nextUse(block, slices.Index(block.Values, v)+1, buffer) {
	case overwritten:
		return r.Bool(true)
	case needed:
		return r.Bool(false)
	}
	switch owner := block.Owner; {
	case buffer.Op == ir.OpAlloc && buffer.Block == block:
		return r.Bool(true)
	case owner == nil || block.End.Op != ir.OpYield:
		return r.Bool(false)
	case owner.IsLoop():
		again := r.Bool(c.nextUse(block, 0, buffer) == overwritten)
		if owner.Op == ir.OpLoop {
			return again
		}
		return r.Select(r.Lt(r.AddInt(r.Map(owner.Index()), 1), r.Map(owner.Args[1])), again, c.DeadAfter(r, owner, buffer))
	default:
		return c.DeadAfter(r, owner, buffer)
	}
}

// fate is what first happens to the contents of an array.
type fate uint8

const (
	untouched fate = iota
	overwritten
	needed // perhaps
)

// nextUse returns what the operations of a block, from a position on, do to an array.
func (c *Contents) nextUse(block *ir.Block, from int, buffer *ir.Value) fate {
	const mostSearched = 1 << 20
	isOwn := buffer.Op == ir.OpAlloc
	reaches := func(v *ir.Value) bool {
		if c.searched++; v.IsAccess() {
			return c.aliases.May(v.Buffer(), buffer) && (!isOwn || v.Buffer() == buffer)
		}
		return !isOwn && isOpaque(v) && (v.Op != ir.OpService || !c.module.SealedServices)
	}
	// Leaving the array's own block ends its life, but any other jump goes where this search does not.
	jumps := func(v *ir.Value) bool {
		return v.Op == ir.OpBreak && !block.Defines(v.Owner) && (!isOwn || buffer.Block.Defines(v.Owner))
	}
	matters := func(v *ir.Value) bool { return reaches(v) || jumps(v) }
	for _, v := range block.Values[from:] {
		switch {
		case c.searched > mostSearched:
			return needed
		case !v.Holds(matters):
		case c.Overwrites(v, buffer) && v.Body().Find(func(x *ir.Value) bool { return reaches(x) && x.Buffer() != buffer }) == nil,
			v.Op == ir.OpFor && v.Args[0].Range.Max < v.Args[1].Range.Min && v.Body().Escape() == nil && c.nextUse(v.Body(), 0, buffer) == overwritten:
			return overwritten
		default:
			return needed
		}
	}
	return untouched
}
