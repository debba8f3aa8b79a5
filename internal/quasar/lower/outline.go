package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// A function is inlined until it has been that maxInlinings times and the code has maxInlinedValues.
	maxInlinings     = 16
	maxInlinedValues = 20_000
	// maxInlinedDepth bounds a chain of inlined calls.
	maxInlinedDepth = 200
	// maxOutlined stops a recursion whose argument types change without end.
	maxOutlined = 500
)

// pendingCall is a call whose callee may still come to borrow more arguments of the entry function.
type pendingCall struct {
	call           *ir.Value
	caller, callee *unit
	passed         int
}

// recurs reports whether the current function is already active.
func (l *lowerer) recurs() bool {
	depth := 0
	for outer := l.frame.caller; outer != nil; outer = outer.caller {
		// The library is handed functions that call it again, with other types, but it does not recur.
		if depth++; outer.fn == l.frame.fn && (!outer.fn.At.File.Library || depth > maxInlinedDepth) {
			return true
		}
	}
	return false
}

// shouldOutline reports whether the current function recurs, or would make the code grow too much.
func (l *lowerer) shouldOutline() bool {
	d := l.frame.decision
	// The first pass to get here decides, or each would shift the limit for the next.
	if l.inlined[l.frame.fn]++; !d.met && l.inlined[l.frame.fn] > maxInlinings && !l.frame.fn.HasBarrier {
		values := 0
		for _, f := range l.module.Funcs {
			values += f.NumValues()
		}
		d.outlined = values > maxInlinedValues
	}
	d.met = true
	return d.outlined || l.recurs()
}

// callOutlined calls the current function as a function of the module, of which there is one for each set of forms.
func (l *lowerer) callOutlined() symbol {
	frame := l.frame
	var signature strings.Builder
	var args []*ir.Value
	fmt.Fprintf(&signature, "%p %p", frame.fn, l.parallel)
	forms := make([]*Form, len(frame.slots))
	for slot, s := range frame.slots {
		if !frame.live.entry.has(slot) {
			s = nil
		} else if in, ok := s.(*Input); ok && in.Origin == FromField && in.Kind == value.ObjectKind {
			l.needBox(in) // or each link of a chain would get a function of its own
		}
		forms[slot] = acrossCalls(l.formOf(s))
		forms[slot].signature(&signature)
		args = append(args, l.allLeavesOf(s, forms[slot])...)
	}
	key := signature.String()
	if l.outlined[key] == nil {
		l.outlined[key] = &decision{}
	}
	d := l.outlined[key]
	if l.units[key] == nil {
		l.outline(key, d, forms)
	}
	callee := l.units[key]
	results := l.b.Call(callee.b.Func, args...)
	l.calls = append(l.calls, pendingCall{call: l.b.Block().Values[len(l.b.Block().Values)-1], caller: l.unit, callee: callee})
	if l.noteStore(nil); d.result == nil {
		l.b.Unreachable() // no path is known to return
		panic(deadEnd{})
	}
	return l.rebuild(d.result, &results, nil)
}

// acrossCalls puts in memory the small arrays that are references, since both sides may store into them.
func acrossCalls(f *Form) *Form {
	changed := *f
	if f.Kind == SmallForm && !f.Short {
		changed.Kind = ArrayForm
	}
	if f.Parts != nil {
		changed.Parts = mapped(f.Parts, acrossCalls)
	}
	return &changed
}

func (l *lowerer) outline(key string, d *decision, forms []*Form) {
	fn, outer := l.frame.fn, l.context
	if len(l.units) == maxOutlined {
		l.refuse("`%s` calls itself with ever new types", fn.Name)
	}
	// The pass that inlines a function completes its sites, but it leaves one that recurs.
	var from *source.Site
	if l.recurs() {
		from = l.frame.from
	}
	u := l.newUnit(fn.Name, l.frame.from)
	if l.units[key] = u; d.result != nil {
		u.b.Func.Results = d.result.Leaves()
	}
	l.context = context{unit: u, node: fn, parallel: outer.parallel, branches: outer.branches, departsAt: outer.departsAt}
	l.frame = l.newActivation(fn, d, from)
	params := mapped(forms, func(f *Form) []*ir.Value { return mapped(f.Leaves(), u.b.Param) })
	for slot, f := range forms {
		l.frame.slots[slot] = l.rebuild(f, &params[slot], nil)
	}
	l.reach(func() {
		result := l.results(l.execute())
		form := acrossCalls(l.formOf(result))
		if d.result != nil {
			joined := l.join(d.result, form)
			if joined == nil {
				l.refuse("`%s` gives both %s and %s", fn.Name, d.result, form)
			}
			form = joined
		}
		if d.result == nil || !form.equal(d.result) {
			d.result, u.b.Func.Results, l.revised = form, form.Leaves(), true
		}
		u.b.Finish(l.allLeavesOf(result, form)...)
	})
	l.context = outer
}

// completeCalls passes each function the arguments of the entry function that it, or one that it calls, reads.
func (l *lowerer) completeCalls() {
	for changed := true; changed; {
		changed = false
		for i := range l.calls {
			for c := &l.calls[i]; c.passed < len(c.callee.borrowed); c.passed++ {
				c.call.Args, changed = append(slices.Clip(c.call.Args), l.parameter(c.caller, c.callee.borrowed[c.passed])), true
			}
		}
	}
}
