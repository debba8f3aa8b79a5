package resolve

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// maxSuggestions bounds the search for near spellings, which is slow beside all else.
const maxSuggestions = 100

// scope is what is known of one function's names.
type scope struct {
	fn      *syntax.Function
	parent  *scope
	locals  map[string]*syntax.Binding
	free    map[string]*syntax.Binding // library and unknown names
	uses    []use
	assigns []*syntax.Assign

	declared map[string]declaration // at the current point of the walk
	// certain holds the names assigned on every path to the current point, and log the order they
	// were added in. Only a name that is read while uncertain needs its outer value.
	certain map[string]bool
	log     []string
	exposed map[string]bool
}

type declaration struct {
	typ *syntax.Type
	modes
}

// mark records on a use of the name what is in force there.
func (d declaration) mark(name *syntax.Name) {
	name.Declared, name.Mode, name.Overflow = d.typ, d.access, d.overflow
}

type use struct {
	name *syntax.Name
	role role
}

type role uint8

const (
	asValue role = iota
	asType
	asOptional // may be defined nowhere: a method, or a function that only rules define
)

func newScope(fn *syntax.Function, parent *scope) *scope {
	s := &scope{
		fn: fn, parent: parent,
		locals: map[string]*syntax.Binding{}, free: map[string]*syntax.Binding{},
		declared: map[string]declaration{}, certain: map[string]bool{}, exposed: map[string]bool{},
	}
	for _, b := range fn.Locals { // of a function that is taken up again
		s.locals[b.Name] = b
	}
	return s
}

// local returns the function's variable of that name, making it if need be.
func (s *scope) local(name string) *syntax.Binding {
	b := s.locals[name]
	if b == nil {
		b = &syntax.Binding{Name: name, Slot: len(s.fn.Locals)}
		s.locals[name] = b
		s.fn.Locals = append(s.fn.Locals, b)
	}
	return b
}

func (s *scope) assign(name string) *syntax.Binding {
	b := s.local(name)
	b.Assigned = true
	return b
}

// define records an assignment to the name at the current point.
func (s *scope) define(name *syntax.Name) {
	name.Binding = s.assign(name.Text)
	if !s.certain[name.Text] {
		s.certain[name.Text] = true
		s.log = append(s.log, name.Text)
	}
}

// maybe walks code that might not run.
func (s *scope) maybe(walk func()) {
	mark := len(s.log)
	walk()
	for _, name := range s.log[mark:] {
		delete(s.certain, name)
	}
	s.log = s.log[:mark]
}

// read records a use of the name at the current point, in this function and those around it.
func (s *scope) read(name *syntax.Name, role role) {
	s.uses = append(s.uses, use{name, role})
	s.declaration(name.Text).mark(name)
	name.Binding = s.locals[name.Text] // final if it is not nil
	for ; s != nil && !s.certain[name.Text]; s = s.parent {
		s.exposed[name.Text] = true
	}
}

func (s *scope) declaration(name string) declaration {
	for ; s != nil; s = s.parent {
		if d, ok := s.declared[name]; ok {
			return d
		}
	}
	return declaration{}
}

// variable returns the binding of a name that this or an enclosing function assigns, or nil.
func (s *scope) variable(name string) *syntax.Binding {
	if s == nil {
		return nil
	}
	if b := s.locals[name]; b != nil {
		return b
	}
	if outer := s.parent.variable(name); outer != nil {
		s.capture(s.local(name), outer)
	}
	return s.locals[name]
}

func (s *scope) capture(b, outer *syntax.Binding) {
	b.Outer = outer
	s.fn.Captures = append(s.fn.Captures, b)
}

func (r *resolver) bindScopes() {
	for _, s := range r.scopes {
		for _, b := range s.fn.Locals {
			if s.exposed[b.Name] {
				if outer := s.parent.variable(b.Name); outer != nil {
					s.capture(b, outer)
				}
			}
		}
		for _, u := range s.uses {
			if u.name.Binding = s.variable(u.name.Text); u.name.Binding == nil {
				r.bindFree(s, u)
			}
		}
		if s.fn.Device {
			widen(s.fn, s.assigns)
		}
	}
}

func (r *resolver) bindFree(s *scope, u use) {
	text := u.name.Text
	if u.name.Binding = s.free[text]; u.name.Binding != nil && u.role != asType {
		return
	}
	b := &syntax.Binding{Name: text, Scope: syntax.Library}
	u.name.Binding = b
	if u.role != asType && r.Library.Has(text) {
		s.free[text] = b
		return
	}
	b.Scope, b.Missing = syntax.Unknown, r.missing
	if u.role == asOptional {
		return
	}
	if r.suggestions++; r.suggestions <= maxSuggestions {
		b.Suggestion = source.Suggest(text, r.candidates(s, u.role))
	}
	d := Undefined(u.name)
	if u.role == asType {
		d.Message = "unknown type `" + text + "`"
	} else {
		s.free[text] = b
	}
	if r.Strict && !r.isInFaultyText(text) {
		r.report(d)
	}
}

func (r *resolver) candidates(s *scope, role role) []string {
	var names []string
	if role == asType {
		names = value.TypeNames()
	}
	for ; s != nil; s = s.parent {
		for _, b := range s.fn.Locals {
			if !isTemporary(b.Name) {
				names = append(names, b.Name)
			}
		}
	}
	if role == asType {
		return names
	}
	return slices.Concat(names, r.Library.Names(), []string{"true", "false", "null"})
}
