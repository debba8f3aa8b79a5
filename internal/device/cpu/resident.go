package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// keepResident passes a tiny array from one iteration of a loop to the next in vector registers. It is
// still stored, but nothing waits for that.
func (d *Device) keepResident(_ *opt.Context, f *ir.Func) {
	aliases := opt.NewAliases(f)
	var handovers []opt.Handover
	for loop := range f.Body.All() {
		if loop.Op == ir.OpFor && loop.Body().End.Op == ir.OpYield {
			if found := findResident(loop, aliases); 2*len(found) <= d.target().ISA.Machine().VectorRegisters() {
				handovers = append(handovers, found...)
			}
		}
	}
	opt.CarryHandovers(f, handovers, func(r *ir.Rewriter, read *ir.Value) *ir.Value {
		return r.Emit(read.Op, read.Type, read.Int, nil, r.MapAll(read.Args)...)
	})
}

// findResident pairs the vectors that a straight-line body reads at fixed places with those that it leaves there.
func findResident(loop *ir.Value, aliases *opt.Aliases) []opt.Handover {
	body := loop.Body()
	var reads, writes []*ir.Value
	for _, v := range body.Values {
		switch {
		case v.Op.IsPure(), v.Op == ir.OpPoll, v.Op == ir.OpLoad:
		case v.Op == ir.OpRead:
			isFirst := !slices.ContainsFunc(writes, func(w *ir.Value) bool { return aliases.May(w.Args[0], v.Args[0]) })
			if isFirst && len(v.Args) == 2 && v.Args[1].IsConst() && v.Type.IsVector() && v.Args[0].Type.Elem.Size() >= 4 {
				reads = append(reads, v)
			}
		case v.Op == ir.OpWrite && len(v.Args) == 3 && v.Args[1].IsConst():
			writes = append(writes, v)
		default:
			return nil
		}
	}
	start := func(v *ir.Value) int64 { return v.Args[1].Int + v.Int }
	var found []opt.Handover
	for _, read := range reads {
		next := read.Args[0] // the buffer that it reads in the next iteration
		if k := slices.Index(loop.Carried(), next); k >= 0 {
			next = body.End.Args[k]
		} else if body.Defines(next) {
			continue
		}
		for _, write := range slices.Backward(writes) {
			stored := write.Args[2]
			overlaps := start(write) < start(read)+int64(read.Type.Lanes) && start(read) < start(write)+int64(max(stored.Type.Lanes, 1))
			if write.Args[0] == next && start(write) == start(read) && stored.Type == read.Type {
				found = append(found, opt.Handover{Loop: loop, Read: read, From: stored})
			}
			if write.Args[0] == next && overlaps || write.Args[0] != next && aliases.May(write.Args[0], next) {
				break
			}
		}
	}
	return found
}
