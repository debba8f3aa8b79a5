package opt

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
)

// Sink moves each pure value into the branch that alone needs it, though into no loop that may repeat it much. It works in
// place, since a builder would hoist everything again.
func Sink(f *ir.Func) {
	s := sinker{needed: make([]*ir.Block, f.NumValues()), arrivals: map[*ir.Block][]*ir.Value{}}
	s.sink(f.Body)
	s.settle(f.Body)
}

type sinker struct {
	needed   []*ir.Block               // by ID: the innermost block around all uses
	arrivals map[*ir.Block][]*ir.Value // last first
}

func (s *sinker) sink(block *ir.Block) {
	s.noteUses(block.End)
	for _, v := range slices.Backward(block.Values) {
		for _, inner := range v.Blocks {
			s.sink(inner)
		}
		if v.Op.IsPure() && !v.IsConst() && s.needed[v.ID] != nil {
			target := s.needed[v.ID]
			for b := target; b != block; b = b.Parent {
				if b.Owner.IsLoop() && (target == b || !runsSides(b.Owner)) {
					target = b.Parent
				}
			}
			if target != block {
				v.Block = target
				s.arrivals[target] = append(s.arrivals[target], v)
			}
		}
		s.noteUses(v)
	}
}

// runsSides reports whether a loop has two rounds, as one does that runs both ends of another, and its middle in a branch.
func runsSides(loop *ir.Value) bool { return loop.Op == ir.OpFor && MaxTrips(loop) == 2 }

func (s *sinker) noteUses(user *ir.Value) {
	for _, arg := range user.Args {
		common := s.needed[arg.ID]
		if common == nil {
			common = user.Block
		}
		for !common.Encloses(user.Block) {
			common = common.Parent
		}
		s.needed[arg.ID] = common
	}
}

func (s *sinker) settle(block *ir.Block) {
	slices.Reverse(s.arrivals[block])
	block.Values = slices.DeleteFunc(append(s.arrivals[block], block.Values...), func(v *ir.Value) bool { return v.Block != block })
	for _, v := range block.Values {
		for _, inner := range v.Blocks {
			s.settle(inner)
		}
	}
}

// ExpandMath spells out the elementary functions, each in the branch that needs it.
func ExpandMath(f *ir.Func) {
	if !Contains(f, ir.OpMath) {
		return
	}
	Sink(f)
	ir.Rewrite(f, func(r *ir.Rewriter, v *ir.Value) bool {
		if v.Op != ir.OpMath {
			return false
		}
		args := r.MapAll(v.Args)
		if owner := v.Block.Owner; owner != nil && owner.Op == ir.OpIf {
			args[0] = r.Pin(args[0]) // only this branch needs it
		}
		r.Bind(v, kernel.Expand(r.Builder, ir.MathFunc(v.Int), args...))
		return true
	})
}
