package navigate

import (
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// Complete returns what could stand at an offset, the nearest definitions first, and the text before it that they would replace.
// It leaves it to the editor to match them with that text.
func (p *Program) Complete(offset int32) (source.Span, []*Definition) {
	typed, before := p.span(offset, offset), p.tokenBefore(offset)
	if before < 0 {
		return typed, p.unlessInComment(0, typed, before)
	}
	switch t := p.tokens[before]; {
	case offset > t.End:
		return typed, p.unlessInComment(t.End, typed, before)
	case t.Class == syntax.LiteralToken && p.text(before-1) == "import":
		return p.importsAt(p.span(t.Start+1, offset))
	case t.Class == syntax.LiteralToken:
		return typed, nil
	case t.Class != syntax.SymbolToken:
		typed.Start, before = t.Start, before-1
	}
	return typed, p.candidates(typed, before)
}

func (p *Program) unlessInComment(blanksFrom int32, typed source.Span, before int) []*Definition {
	blanks := p.File.Text[blanksFrom:typed.End]
	if strings.LastIndexByte(blanks, '%') > strings.LastIndexByte(blanks, '\n') {
		return nil
	}
	return p.candidates(typed, before)
}

// candidates lists what may follow a token, with each name once.
func (p *Program) candidates(typed source.Span, before int) []*Definition {
	var all []*Definition
	touches := before >= 0 && p.tokens[before].End == typed.Start
	switch {
	case touches && p.text(before) == ".":
		if all = p.membersOf(before-1, maxChain); all == nil {
			all = p.allMembers()
		}
	case touches && p.text(before) == "'":
		for mode := syntax.Checked; mode <= syntax.Unchecked; mode++ {
			all = append(all, &Definition{Name: mode.String(), Kind: Keyword})
		}
	default:
		all = p.visible(typed.Start)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(all), func(d *Definition) bool {
		if seen[d.Name] || d.At.File == p.File && d.At.Start == typed.Start { // the word being typed is no definition yet
			return true
		}
		seen[d.Name] = true
		return false
	})
}

func (p *Program) visible(offset int32) (all []*Definition) {
	for s := p.scopeAt(offset); s != nil; s = s.parent {
		all = append(all, s.defined...)
	}
	for _, o := range p.files[1:] {
		all = append(all, slices.DeleteFunc(slices.Clone(o.top.defined), func(d *Definition) bool { return d.Name == "main" })...)
	}
	all = append(all, library().all...)
	for _, name := range value.TypeNames() {
		all = append(all, &Definition{Name: name, Kind: Type})
	}
	for _, word := range append(syntax.Keywords(), "print", "type", "class", "mutable", "dynamic") {
		all = append(all, &Definition{Name: word, Kind: Keyword})
	}
	return all
}

// importsAt completes the last part of an import's path.
func (p *Program) importsAt(path source.Span) (source.Span, []*Definition) {
	if strings.Contains(path.Text(), `"`) {
		return path, nil
	}
	folder := path.Text()[:strings.LastIndexAny(path.Text(), `/\`)+1]
	path.Start += int32(len(folder))
	var files []*Definition
	for _, name := range p.workspace.List(p.File, strings.ReplaceAll(folder, `\`, "/")) {
		if strings.HasSuffix(name, "/") {
			files = append(files, &Definition{Name: name, Kind: Folder})
		} else {
			files = append(files, &Definition{Name: name, Kind: File})
		}
	}
	return path, files
}
