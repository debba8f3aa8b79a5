package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

type module struct {
	*syntax.Module
	top     *scope
	rules   []*syntax.Rule // those in force so far, imported ones too
	imports []imported
}

type imported struct {
	stmt   *syntax.Import
	into   *scope
	module *module
}

func (r *resolver) load(file *source.File) *module {
	m := r.add(syntax.Parse(file))
	m.top = r.function(m.Top, nil, m)
	m.hoist()
	return m
}

func (r *resolver) add(parsed *syntax.Module, diagnostics source.Diagnostics) *module {
	r.diagnostics = append(r.diagnostics, diagnostics...)
	m := &module{Module: parsed}
	r.modules = append(r.modules, m)
	r.byPath[source.Identity(parsed.File.Name)] = m
	return m
}

func (m *module) hoist() {
	for _, s := range m.Top.Body {
		switch s.(type) {
		case *syntax.FuncDef, *syntax.TypeDef:
			m.Hoisted = append(m.Hoisted, s)
		}
	}
}

func (w *walker) importStmt(s *syntax.Import) {
	written := strings.ReplaceAll(s.Path, `\`, "/")
	isDLL := strings.EqualFold(path.Ext(written), ".dll")
	found := ""
	if !isDLL && !w.module.File.Library {
		found = FindImport(w.files(), w.module.File, written)
	}
	m := w.byPath[source.Identity(found)]
	switch builtIn := w.Library.HasModule(path.Base(written)); {
	case builtIn && (found == "" || m == w.module):
		return
	case isDLL:
		w.lack(s, source.Warningf(s.At, "cannot load the .NET library %s; its functions are not defined", path.Base(written)))
		return
	case found == "":
		w.lack(s, source.Errorf(s.At, "cannot find the module \"%s\"", s.Path).
			Note(source.Span{}, "looked beside this file, in the working directory and in the standard library"))
		return
	case m == nil:
		file, err := w.files().Read(found)
		if err != nil {
			w.lack(s, source.Errorf(s.At, "%v", err))
			return
		}
		m = w.load(file)
	}
	s.Module, m.Top.Imported = m.Module, true
	w.module.imports = append(w.module.imports, imported{s, w.scope, m})
	for _, rule := range m.rules {
		if !slices.Contains(w.module.rules, rule) {
			w.module.rules = append(w.module.rules, rule)
		}
	}
}

// lack reports an import that gives no names.
func (r *resolver) lack(s *syntax.Import, d *source.Diagnostic) {
	r.report(d)
	if !slices.ContainsFunc(r.missing, func(other *syntax.Import) bool { return other.Path == s.Path }) {
		r.missing = append(r.missing, s)
	}
}

// linkImports gives each importer a variable for every name that the imported module defines or imports.
func (r *resolver) linkImports() {
	own := map[*module][]*syntax.Binding{}
	for _, m := range r.modules {
		own[m] = slices.Clone(m.Top.Locals)
	}
	for _, m := range r.modules {
		for _, imp := range m.imports {
			seen := map[string]bool{"main": true}
			for _, origin := range reachable(imp.module) {
				for _, b := range own[origin] {
					if !seen[b.Name] && !isTemporary(b.Name) {
						seen[b.Name] = true
						imp.stmt.Names = append(imp.stmt.Names, imp.into.assign(b.Name))
						imp.stmt.Slots = append(imp.stmt.Slots, imp.module.top.local(b.Name).Slot)
					}
				}
			}
		}
	}
}

func reachable(m *module) []*module {
	list, seen := []*module{m}, map[*module]bool{m: true}
	for i := 0; i < len(list); i++ {
		for _, imp := range list[i].imports {
			if imp.into == list[i].top && !seen[imp.module] {
				seen[imp.module] = true
				list = append(list, imp.module)
			}
		}
	}
	return list
}
