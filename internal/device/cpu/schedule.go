package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// schedule undoes the hoisting that does not pay. A pure value sinks into the branch that alone needs it,
// though never into a loop, and a read, or a shuffle of reads, waits for its first use. It works in place, since a builder would
// hoist everything again.
func schedule(f *ir.Func) {
	s := scheduler{needed: make([]*ir.Block, f.NumValues()), arrivals: map[*ir.Block][]*ir.Value{}}
	s.sink(f.Body)
	s.order(f.Body)
}

type scheduler struct {
	needed   []*ir.Block               // by ID: the innermost block around all uses
	arrivals map[*ir.Block][]*ir.Value // last first
}

func (s *scheduler) sink(block *ir.Block) {
	s.noteUses(block.End)
	for _, v := range slices.Backward(block.Values) {
		for _, inner := range v.Blocks {
			s.sink(inner)
		}
		if v.Op.IsPure() && !v.IsConst() && s.needed[v.ID] != nil {
			target := s.needed[v.ID]
			for b := target; b != block; b = b.Parent {
				if b.Owner.IsLoop() {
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

func (s *scheduler) noteUses(user *ir.Value) {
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

func (s *scheduler) order(block *ir.Block) {
	slices.Reverse(s.arrivals[block])
	values := slices.Concat(s.arrivals[block], block.Values)
	block.Values = make([]*ir.Value, 0, len(values))
	var reads []*ir.Value
	waiting := map[*ir.Value]bool{}
	var release func(candidates []*ir.Value)
	release = func(candidates []*ir.Value) {
		for _, v := range candidates {
			if waiting[v] {
				delete(waiting, v)
				release(v.Args)
				block.Values = append(block.Values, v)
			}
		}
	}
	for _, v := range values {
		if v.Block != block {
			continue
		}
		isRead := func(arg *ir.Value) bool { return arg.Op == ir.OpRead }
		if isRead(v) || v.Op == ir.OpShuffle && isRead(v.Args[0]) && isRead(v.Args[1]) {
			reads, waiting[v] = append(reads, v), true
			continue
		}
		release(v.Args)
		if !v.Op.IsPure() {
			release(reads)
			reads = reads[:0]
		}
		block.Values = append(block.Values, v)
		for _, inner := range v.Blocks {
			s.order(inner)
		}
	}
	release(reads)
}
