package interp

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// load runs a module's top level, once, and returns its variables.
func (t *thread) load(m *syntax.Module) *frame {
	if f := t.modules[m]; f != nil {
		return f
	}
	f := t.define(m)
	t.modules[m] = f
	t.push(f, t.currentSite())
	if t.options.Cursor != nil {
		t.enterProfile(f)
		defer t.leaveProfile()
	}
	f.runBody()
	t.pop()
	return f
}

// define returns a module's frame with its top-level functions and types in place.
func (t *thread) define(m *syntax.Module) *frame {
	f := t.moduleCode(m).newFrame()
	f.t = t
	for _, s := range m.Hoisted {
		if def, ok := s.(*syntax.FuncDef); ok {
			f.code.nested(def.Func).isLasting = t.debugging == nil // a debugger may assign any variable
		}
	}
	f.hoist(m)
	return f
}

func (p *program) moduleCode(m *syntax.Module) *function {
	code := newFunction(p, m.Top)
	code.isModule = true
	code.compile()
	return code
}

func (f *frame) hoist(m *syntax.Module) {
	for _, s := range m.Hoisted { // classes first, so that types can name those that follow them
		if def, ok := s.(*syntax.TypeDef); ok && def.Alias == nil {
			f.declareClass(def)
		}
	}
	for _, s := range m.Hoisted {
		switch def := s.(type) {
		case *syntax.TypeDef:
			f.defineType(def)
		case *syntax.FuncDef:
			f.addFunctions(def.Name.Binding.Slot, value.OfFunction(f.newClosure(f.code.nested(def.Func))), false)
		}
	}
}

func (c *compiler) importStmt(s *syntax.Import) {
	if s.Module == nil {
		return
	}
	site := &callSite{at: s.At}
	c.do(func(f *frame) {
		outer := f.t.site
		f.t.site = site
		exported := f.t.load(s.Module).Slots
		f.t.site = outer
		for i, b := range s.Names {
			f.receive(b.Slot, exported[s.Slots[i]])
		}
	})
}

// receive binds an imported value. It does not displace the importer's own functions.
func (f *frame) receive(slot int, v value.Value) {
	own := f.Slots[slot]
	switch {
	case !v.IsDefined():
	case value.Candidates(own) == nil && (classOf(own) == nil || value.Candidates(v) == nil):
		f.Slots[slot] = v
	case classOf(v) != nil:
		f.Slots[slot] = v
		f.addFunctions(slot, own, false)
	case value.Candidates(v) != nil:
		f.addFunctions(slot, v, true)
	}
}

func classOf(v value.Value) *value.Class {
	if t := v.Type(); t != nil {
		return t.Class
	}
	return nil
}

// addFunctions adds overloads to a variable, or constructors to the class that it holds. Of two that
// fit equally well the later in the list is called, so imported ones go first.
func (f *frame) addFunctions(slot int, added value.Value, imported bool) {
	place := &f.Slots[slot]
	if class := classOf(*place); class != nil {
		place = &class.Constructors
	}
	fresh := value.Candidates(added)
	kept := slices.DeleteFunc(slices.Clone(value.Candidates(*place)), func(old *value.Closure) bool {
		return slices.ContainsFunc(fresh, func(c *value.Closure) bool { return c.Func == old.Func }) ||
			!imported && old.Func.Name != fresh[0].Func.Name // the variable merely held another function
	})
	switch {
	case len(kept) == 0:
		*place = added
	case imported:
		*place = value.OfFunction(&value.Overloads{Funcs: slices.Concat(fresh, kept)})
	default:
		*place = value.OfFunction(&value.Overloads{Funcs: append(kept, fresh...)})
	}
}

// newClosure returns a closure that has captured nothing yet.
func (f *frame) newClosure(code *function) *value.Closure {
	c, captured := value.WithRoom[value.Closure](len(code.Captures))
	c.Func, c.Captured, c.Outer, c.Code = code.Function, captured, &f.Frame, code
	f.t.spend(&code.At, smallValue+valueSize*len(captured))
	return c
}

func (f *frame) capture(c *value.Closure) {
	complete := true
	for i, b := range c.Func.Captures {
		c.Captured[i] = f.Slots[b.Outer.Slot]
		complete = complete && c.Captured[i].IsDefined()
	}
	if complete {
		c.Outer = nil // let go of the variables that it has no use for
	} else {
		f.referred = true
	}
}

func (c *compiler) funcDef(def *syntax.FuncDef) {
	code, slot := c.nested(def.Func), def.Name.Binding.Slot
	hoisted := c.isModule && c.blocks == 1
	c.do(func(f *frame) {
		defined := f.Slots[slot]
		if class := classOf(defined); class != nil {
			defined = class.Constructors
		}
		candidates := value.Candidates(defined)
		if i := slices.IndexFunc(candidates, func(c *value.Closure) bool { return c.Func == def.Func }); i >= 0 && hoisted {
			f.capture(candidates[i])
			return
		}
		closure := f.newClosure(code)
		f.addFunctions(slot, value.OfFunction(closure), false)
		f.capture(closure)
	})
}

func (f *frame) declareClass(def *syntax.TypeDef) {
	class := value.NewClass(def)
	f.Slots[def.Name.Binding.Slot] = value.OfType(&value.Type{Kind: value.ClassType, Class: class})
}

// defineType looks up the types that a definition names. If one is unknown, it is the uses of this one that fail.
func (f *frame) defineType(def *syntax.TypeDef) {
	if err := f.evalTypeDef(def); err != nil {
		f.Slots[def.Name.Binding.Slot] = value.OfType(&value.Type{Err: err})
	}
}

func (f *frame) evalTypeDef(def *syntax.TypeDef) error {
	place := &f.Slots[def.Name.Binding.Slot]
	if def.Alias != nil {
		alias, err := value.EvalType(def.Alias, f.Slots, f.t.scalar)
		if err == nil {
			*place = value.OfType(alias)
		}
		return err
	}
	if class := classOf(*place); class == nil || class.Def != def {
		f.declareClass(def)
	}
	types := make([]*value.Type, len(def.Fields))
	for i, field := range def.Fields {
		var err error
		if types[i], err = value.EvalType(field.Type, f.Slots, f.t.scalar); err != nil {
			return err
		}
	}
	classOf(*place).SetTypes(types)
	return nil
}
