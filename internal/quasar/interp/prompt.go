package interp

import (
	"context"
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Enter runs what was typed at a prompt, and returns the value of its Result, if it has one. The entries of a
// session must come from one resolve.Prompt.
func (s *Session) Enter(ctx context.Context, entry *syntax.Module) (result value.Value, err error) {
	if s.prompt == nil {
		s.prompt = &frame{t: s.t}
	}
	f := s.prompt // closures refer to it, so it is the same for all entries
	f.layOut(s.t.moduleCode(entry))
	before := slices.Clone(f.Slots)
	err = s.do(ctx, func() { result = f.enter(entry) })
	for slot, old := range before {
		if !f.Slots[slot].IsDefined() { // compiled code let go of it, and then failed
			f.Slots[slot] = old
		}
		f.Slots[slot] = withoutReplaced(f.Slots[slot], value.Candidates(old))
	}
	f.followDefinitions()
	return result, err
}

// enter runs an entry in its frame.
func (f *frame) enter(entry *syntax.Module) (result value.Value) {
	t := f.t
	f.hoist(entry)
	if t.push(f, &callSite{}); t.options.Cursor != nil {
		t.enterProfile(f)
	}
	result = t.unshared(f.runBody())
	f.empty(f.code.temporaries, f.code.end)
	t.pop()
	return result
}

// Variables returns what the entries so far have defined.
func (s *Session) Variables() map[string]value.Value {
	if s.prompt == nil {
		return nil
	}
	return s.prompt.variables()
}

// SetVariable assigns a variable that the latest entry knows.
func (s *Session) SetVariable(name string, v value.Value) {
	s.prompt.Slots[slices.IndexFunc(s.prompt.Func.Locals, func(b *syntax.Binding) bool { return b.Name == name })] = v
}

// withoutReplaced drops the old overloads that have been defined again with the same types of parameters.
func withoutReplaced(v value.Value, old []*value.Closure) value.Value {
	all := value.Candidates(v)
	kept := slices.DeleteFunc(slices.Clone(all), func(c *value.Closure) bool {
		return slices.Contains(old, c) && slices.ContainsFunc(all, func(fresh *value.Closure) bool {
			return !slices.Contains(old, fresh) && slices.EqualFunc(fresh.Func.Params, c.Func.Params, sameType)
		})
	})
	switch len(kept) {
	case len(all):
		return v
	case 1:
		return value.OfFunction(kept[0])
	default:
		return value.OfFunction(&value.Overloads{Funcs: kept})
	}
}

func sameType(p, q *syntax.Param) bool {
	if p.Type == nil || q.Type == nil {
		return p.Type == q.Type
	}
	return p.Type.At.Text() == q.Type.At.Text()
}

// followDefinitions makes the prompt's functions look up one another at each call, in place of what they have
// captured, so that they notice a new definition. Variables and lambdas stay captured by value, as in a file.
func (f *frame) followDefinitions() {
	for _, v := range f.Slots {
		for _, c := range value.Candidates(v) {
			for i, b := range c.Func.Captures {
				isOurs := b.Outer.Slot < len(f.Slots) && f.Func.Locals[b.Outer.Slot] == b.Outer
				if callee := value.Candidates(c.Captured[i]); isOurs && callee != nil && callee[0].Func.Name == b.Name && callee[0].Func.Result == nil {
					c.Captured[i], c.Outer = value.Value{}, &f.Frame
				}
			}
		}
	}
}
