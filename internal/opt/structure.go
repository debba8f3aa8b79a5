package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// maxLeaves bounds the branches that leave one scope, since what follows each ends up nested inside it.
const maxLeaves = 100

// Structure turns a scope whose breaks only skip the rest of it, as `return` and `continue` mostly do,
// into plain branches, which later passes see through.
func Structure(_ *Context, f *ir.Func) {
	if !Contains(f, ir.OpScope) {
		return
	}
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if v.Op != ir.OpScope {
			return false
		}
		s := scopeRemover{r: r, scope: v, leaves: map[*ir.Value]bool{}}
		for exit := range v.Body().All() {
			if exit.Op == ir.OpBreak && exit.Owner == v {
				for block := exit.Block; block != v.Body(); block = block.Parent {
					s.leaves[block.Owner] = true
				}
			}
		}
		if _, ok := s.endings(v.Body()); !ok || len(s.leaves) > maxLeaves {
			return false
		}
		r.BindAll(v.Results, s.emit(v.Body(), 0, func(results []*ir.Value) []*ir.Value { return results }))
		return true
	})
}

type scopeRemover struct {
	r      *ir.Rewriter
	scope  *ir.Value
	leaves map[*ir.Value]bool // the constructs that hold a break out of the scope
}

// endings counts the places that would have to go on with what follows the block. It fails if that would repeat code.
func (s *scopeRemover) endings(block *ir.Block) (count int, ok bool) {
	count = 1
	for _, v := range block.Values {
		if count > 1 {
			return 0, false
		}
		if !s.leaves[v] {
			continue
		}
		if v.Op != ir.OpIf {
			return 0, false
		}
		first, okFirst := s.endings(v.Blocks[0])
		second, okSecond := s.endings(v.Blocks[1])
		if count = first + second; !okFirst || !okSecond {
			return 0, false
		}
	}
	if block.End.Op != ir.OpYield {
		return 0, true
	}
	return count, true
}

// emit copies a block from position start on, with rest in place of its yield, and returns the scope's results.
func (s *scopeRemover) emit(block *ir.Block, start int, rest func([]*ir.Value) []*ir.Value) []*ir.Value {
	r := s.r
	for i := start; i < len(block.Values) && r.Reachable(); i++ {
		v := block.Values[i]
		if !s.leaves[v] {
			r.Visit(v)
			continue
		}
		side := func(k int) ir.Body {
			return func() []*ir.Value {
				return s.emit(v.Blocks[k], 0, func(results []*ir.Value) []*ir.Value {
					r.BindAll(v.Results, results)
					return s.emit(block, i+1, rest)
				})
			}
		}
		r.Site = v.Site
		return r.IfLike(v, r.Map(v.Args[0]), side(0), side(1))
	}
	switch end := block.End; {
	case !r.Reachable():
	case end.Op == ir.OpYield:
		return rest(r.MapAll(end.Args))
	case end.Owner == s.scope:
		return r.MapAll(end.Args)
	default:
		r.Visit(end)
	}
	return nil
}

// Contains reports whether f has any of the operations, so that a pass can skip a rewrite.
func Contains(f *ir.Func, ops ...ir.Op) bool {
	return f.Body.Find(func(v *ir.Value) bool { return slices.Contains(ops, v.Op) }) != nil
}
