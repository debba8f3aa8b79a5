package lower

import (
	"fmt"
	"slices"

	"github.com/blazar-lang/blazar/internal/ir"
)

// What compiled code stores in a box lives until its region ends, and so do its strings, if it can keep one while it
// makes the next in the same place. A long loop that piles these up must run in slices, or be left to the interpreter.

// MostPiledRounds is how many rounds of such a loop may run at one entry.
const MostPiledRounds = 1 << 14

// pileInBox allows for a value that is stored in an object or a cell array.
func (l *lowerer) pileInBox(stored *Form) {
	if l.noteKeptText(stored); stored.Kind != ArrayForm && stored.Kind != ObjectBoxForm {
		return
	}
	reason := fmt.Sprintf("it keeps storing %s in an object or cell array", stored)
	if isLarge := stored.Kind == ArrayForm && slices.Min(stored.Shape) < 0; isLarge && l.loops > 0 && l.region.Kind != LaunchRegion {
		l.refuse("%s", reason)
	}
	l.pile(reason)
}

// noteKeptText allows for a value that outlasts a round of a loop.
func (l *lowerer) noteKeptText(f *Form) {
	if f.Kind == OpaqueForm {
		l.revise(&l.keepsText)
	}
	for _, part := range f.Parts {
		l.noteKeptText(part)
	}
}

// pileText allows for a new string.
func (l *lowerer) pileText() {
	if l.unit != l.entry {
		l.revise(&l.keepsText) // an outer activation may hold the last one
	}
	if l.keepsText {
		l.pile("it keeps the strings that it makes")
	}
}

// pile refuses the region unless the code at hand runs a modest number of times at each entry.
func (l *lowerer) pile(reason string) {
	var loop *ir.Value // the outermost
	for block := l.b.Block(); block.Owner != nil; block = block.Parent {
		if block.Owner.IsLoop() {
			loop = block.Owner
		}
	}
	if loop == nil || l.loops == 0 || l.region.Kind == LaunchRegion {
		return
	}
	isOwn := l.isOwnLoop(loop)
	switch {
	case l.loops > 1:
		l.refuse("%s", reason)
	case isOwn && (l.region.Sliced || l.region.IsOverItems()):
	case loop.Op == ir.OpFor && l.assume(l.b.Le(l.b.Sub(l.b.Convert(ir.I64, loop.Args[1]), l.b.Convert(ir.I64, loop.Args[0])), l.b.IntOf(ir.I64, MostPiledRounds))):
	case isOwn:
		panic(&Refusal{Site: l.b.Site, Reason: reason, WantsSlices: true})
	default:
		l.refuse("%s", reason)
	}
}
