package navigate

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// Workspace is the files around the one in question.
type Workspace interface {
	// Import returns the file that an import means, or nil.
	Import(importer *source.File, path string) *Outline
	// List returns the names in a folder that is given relative to a file. Those of folders end in a slash.
	List(beside *source.File, folder string) []string
}

// Program is a file with all that it imports.
type Program struct {
	*Outline
	workspace Workspace
	files     []*Outline // its own first, then the nearest imports
}

// NewProgram follows the imports of a file.
func NewProgram(main *Outline, workspace Workspace) *Program {
	p := &Program{Outline: main, workspace: workspace, files: []*Outline{main}}
	for i := 0; i < len(p.files); i++ {
		for _, s := range p.files[i].imports {
			if o := workspace.Import(p.files[i].File, s.Path); o != nil && !slices.Contains(p.files, o) {
				p.files = append(p.files, o)
			}
		}
	}
	return p
}

// Files lists the program's own file and then its imports.
func (p *Program) Files() []*Outline { return p.files }

// At returns the name that an offset touches, and its definitions. For the path of an import, that is the file.
func (p *Program) At(offset int32) (source.Span, []*Definition) {
	for _, i := range []int{p.tokenBefore(offset + 1), p.tokenBefore(offset)} {
		if i < 0 || offset > p.tokens[i].End {
			continue
		}
		at := p.span(p.tokens[i].Start, p.tokens[i].End)
		if p.tokens[i].Class == syntax.NameToken {
			return at, p.meaning(i)
		}
		if k := slices.IndexFunc(p.imports, func(s *syntax.Import) bool { return s.At.End == at.End }); k >= 0 {
			if o := p.workspace.Import(p.File, p.imports[k].Path); o != nil {
				return at, []*Definition{{Name: o.File.Name, Kind: File, At: o.span(0, 0), usage: o.File.Name}}
			}
		}
	}
	return source.Span{}, nil
}

// Uses returns the places in the program's own file that name one of the definitions, which all have one name.
func (p *Program) Uses(of []*Definition) []source.Span {
	var uses []source.Span
	for i, t := range p.tokens {
		if t.Class == syntax.NameToken && p.text(i) == of[0].Name &&
			slices.ContainsFunc(p.meaning(i), func(d *Definition) bool { return slices.Contains(of, d) }) {
			uses = append(uses, p.span(t.Start, t.End))
		}
	}
	return uses
}

// meaning returns the definitions of the name that a token is.
func (p *Program) meaning(i int) []*Definition {
	name, offset := p.text(i), p.tokens[i].Start
	switch {
	case p.text(i-1) == ".":
		return p.member(i)
	case p.text(i-1) == "'" && p.tokens[i-1].End == offset: // a modifier
		return nil
	case p.text(i+1) == ":=":
		return named(p.parametersOfCallAround(i), name)
	case p.text(i+1) == ":":
		if k := slices.IndexFunc(p.fields, func(d *Definition) bool { return d.At.Start == offset }); k >= 0 {
			return p.fields[k : k+1]
		}
	}
	return p.lookup(name, offset)
}

// lookup goes outwards from an offset. Until a variable has its first value, its name means what it does further out.
func (p *Program) lookup(name string, offset int32) []*Definition {
	var later []*Definition
	for s := p.scopeAt(offset); s != nil; s = s.parent {
		found := s.byName[name]
		if found == nil {
			continue
		}
		if d := found[0]; d.Kind != Variable || offset >= d.Extent.End || offset == d.At.Start || s != p.scopeAt(offset) {
			return found
		}
		later = found
	}
	if found := p.imported(name); found != nil {
		return found
	}
	if found := library().byName[name]; found != nil {
		return found
	}
	return later
}

func (p *Program) imported(name string) []*Definition {
	for _, o := range p.files[1:] {
		if found := o.top.byName[name]; found != nil && name != "main" {
			return found
		}
	}
	return nil
}

// member returns the definitions of a name after a dot: a field, a method of the library, or a function called as a method.
func (p *Program) member(i int) []*Definition {
	name := p.text(i)
	if found := named(p.membersOf(i-2, maxChain), name); found != nil {
		return found
	}
	if p.text(i+1) == "(" {
		if found := p.lookup(name, p.tokens[i].Start); found != nil && found[0].Kind == Function {
			return found
		}
	}
	return named(p.allMembers(), name)
}

func (p *Program) allMembers() []*Definition {
	var all []*Definition
	for _, o := range p.files {
		all = append(all, o.fields...)
	}
	return append(all, library().members...)
}

// maxChain is how many fields in a row, or aliases, are followed.
const maxChain = 16

// membersOf returns the fields and methods of the value that ends at a token, or nil if its type is unknown.
func (p *Program) membersOf(i, chain int) []*Definition {
	if i < 0 || chain == 0 || p.tokens[i].Class != syntax.NameToken {
		return nil
	}
	found := p.lookup(p.text(i), p.tokens[i].Start)
	if p.text(i-1) == "." {
		found = named(p.membersOf(i-2, chain-1), p.text(i))
	}
	for ; found != nil && chain > 0; chain-- {
		d := found[0]
		switch {
		case d.At.File == nil:
			return library().membersOfResult(d)
		case d.Kind == Type && d.holds == "":
			return d.Children
		case library().byOwner[d.holds] != nil:
			return library().byOwner[d.holds]
		}
		if found = p.lookup(d.holds, p.tokens[i].Start); found == nil {
			found = named(library().members, d.holds)
		}
	}
	return nil
}

func named(list []*Definition, name string) (found []*Definition) {
	for _, d := range list {
		if d.Name == name {
			found = append(found, d)
		}
	}
	return found
}
