package lower

import (
	"strconv"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// A failure abandons compiled code, and its variables with it. Under a debugger it therefore carries those that are
// at hand anyway, and that tell where it has happened: counters, positions, and the variables of an index.

// WitnessMark follows the message of a failure. After it come a place in Calling.Witnesses and the witnesses'
// numbers, separated by spaces.
const WitnessMark = "\x01"

// Witness is a variable whose value a failure tells.
type Witness struct {
	// Depth counts the calls between the failure and the function. IsOwn says that this is the region's own call.
	Depth int
	Func  *syntax.Function
	IsOwn bool
	Slot  int
	// The value is the Input, if there is one. Otherwise it is an int, or a short vector of so many.
	Input  *Input
	Length int
}

// addWitnesses extends the message of a failure at a site.
func (l *lowerer) addWitnesses(site *source.Site, pieces []string, numbers []*ir.Value) ([]string, []*ir.Value) {
	if l.Debugger == nil || l.region.InTry || l.unit != l.entry || site.Caller != l.frame.from {
		return pieces, numbers
	}
	pieces[len(pieces)-1] += WitnessMark + strconv.Itoa(len(l.calling.Witnesses))
	var witnesses []Witness
	for depth, a := 0, l.frame; a != nil && site != nil; depth, a, site = depth+1, a.caller, a.from {
		if a.fn.At.File.Library {
			continue
		}
		telling := tellingVariables(a.fn, site.Span)
		for slot, s := range a.slots {
			w := Witness{Depth: depth, Func: a.fn, IsOwn: a.caller == nil, Slot: slot}
			told, ok := l.testimony(&w, s, telling.has(slot))
			if !ok {
				continue
			}
			witnesses = append(witnesses, w)
			for _, n := range told {
				pieces[len(pieces)-1] += " "
				pieces, numbers = append(pieces, ""), append(numbers, n.Re)
			}
		}
	}
	l.calling.Witnesses = append(l.calling.Witnesses, witnesses)
	return pieces, numbers
}

// testimony completes a witness, and returns the numbers that it needs. Only a telling one may need any.
func (l *lowerer) testimony(w *Witness, s symbol, isTelling bool) (told []number, ok bool) {
	switch s := s.(type) {
	case *dense:
		if arg, isInput := l.argumentOf[s.buffer]; isInput && l.loaded[l.arguments[arg].input] == symbol(s) {
			w.Input = l.arguments[arg].input
			return nil, true
		}
	case number:
		told = []number{s}
	case *small:
		if s.short {
			w.Length, told = len(s.items), s.items
		}
	}
	for _, n := range told {
		if isAtHand := n.Re.IsConst() || isTelling && n.Re.Block.Encloses(l.b.Block()); !isAtHand || n.Elem != array.Int32 {
			return nil, false
		}
	}
	return told, told != nil
}

// tellingVariables returns a function's special parameters, the counters of its loops around a place, and the
// variables in the place itself if it is an index.
func tellingVariables(fn *syntax.Function, at source.Span) slotSet {
	telling := newSlotSet(fn)
	for slot, p := range fn.Params {
		if p.Special != syntax.Ordinary {
			telling.add(slot)
		}
	}
	syntax.Walk(fn, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Function:
			return n == fn
		case *syntax.For:
			if n.At.Contains(at) && !n.Over.Span().Contains(at) {
				telling.add(n.Var.Binding.Slot)
			}
		case *syntax.Index:
			if n.At == at {
				readExpr(telling, n)
			}
		}
		return n.Span().Contains(at)
	})
	return telling
}
