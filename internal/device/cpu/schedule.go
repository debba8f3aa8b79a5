package cpu

import (
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// schedule undoes the hoisting that does not pay. Pure values sink, and a read, or a shuffle of reads, waits for its first use.
func schedule(f *ir.Func) {
	opt.Sink(f)
	delayReads(f.Body)
}

func delayReads(block *ir.Block) {
	values := block.Values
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
			delayReads(inner)
		}
	}
	release(reads)
}
