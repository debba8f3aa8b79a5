package cpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// schedule orders machine-level code for the register allocator.
func (d *Device) schedule(_ *opt.Context, f *ir.Func) {
	schedule(f)
	for v := range f.Body.All() {
		if v.IsLoop() && isCrowded(v.Body(), d.target().ISA.Machine().VectorRegisters()) {
			oneChainAtATime(v.Body())
		} else if v.IsLoop() && len(v.Body().Values) > maxShortBody && hasLongChain(v.Body()) {
			stagger(v.Body())
			shareConstants(f, v.Body())
		}
	}
}

// maxShortBody is the most operations that a processor looks ahead through by itself.
const maxShortBody = 64

// isCrowded reports whether a block is the short body of a loop that carries so many vectors that its
// parts, run operation by operation side by side, would not fit the registers.
func isCrowded(block *ir.Block, registers int) bool {
	vectors := 0
	for _, param := range block.Params {
		vectors += int(ir.BoolBits(param.Type.IsVector()))
	}
	// Accumulators that take one operation each form no chains, and share their operands best as they stand.
	isTemporary := func(v *ir.Value) bool {
		return v.Op.IsPure() && v.Type.IsVector() && v.Op != ir.OpSplat && !block.End.Uses(v)
	}
	return 2*vectors > registers && len(block.Values) <= maxShortBody && slices.ContainsFunc(block.Values, isTemporary) &&
		block.Find((*ir.Value).IsLoop) == nil
}

// oneChainAtATime delays pure operations until they are needed, and runs those left at the end of the
// block chain after chain, so that they take the temporary registers of only one.
func oneChainAtATime(block *ir.Block) {
	var pending, ordered []*ir.Value
	var place func(v *ir.Value)
	place = func(v *ir.Value) {
		if at := slices.Index(pending, v); at >= 0 {
			pending = slices.Delete(pending, at, at+1)
			for _, arg := range v.Args {
				place(arg)
			}
			ordered = append(ordered, v)
		}
	}
	for _, v := range block.Values {
		if pending = append(pending, v); v.Op.IsPure() {
			continue
		}
		for _, inner := range v.Blocks {
			for user := range inner.All() {
				for _, arg := range user.Args {
					place(arg)
				}
			}
		}
		place(v)
	}
	for len(pending) > 0 {
		for _, v := range chainOf(pending[0], pending) {
			place(v)
		}
	}
	block.Values = ordered
}

// chainOf returns, in their order, the operations that are linked to first by vectors other than broadcasts.
func chainOf(first *ir.Value, operations []*ir.Value) []*ir.Value {
	linked := map[*ir.Value]bool{first: true}
	isLink := func(v *ir.Value) bool { return v.Type.IsVector() && v.Op != ir.OpSplat && v.Block == first.Block }
	for count := 0; count != len(linked); {
		count = len(linked)
		for _, v := range operations {
			for _, arg := range v.Args {
				if isLink(v) && isLink(arg) && linked[v] != linked[arg] {
					linked[v], linked[arg] = true, true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(operations), func(v *ir.Value) bool { return !linked[v] })
}
