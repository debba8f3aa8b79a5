package lsp

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/blazar-lang/blazar/internal/quasar/navigate"
	"github.com/blazar-lang/blazar/internal/source"
)

// cursor is the place that a request asks about.
type cursor struct {
	*view
	program *navigate.Program
	offset  int32
}

// cursorAt returns nil for a document that is not open.
func (s *server) cursorAt(params *protocol.TextDocumentPositionParams) *cursor {
	d := s.files.document(params.TextDocument.URI)
	if d == nil {
		return nil
	}
	v := s.files.view()
	return &cursor{v, navigate.NewProgram(d.outline(), v), offsetOf(d.file, params.Position)}
}

func (s *server) atCursor(f func(*cursor) any) handler {
	return answer(func(params *protocol.TextDocumentPositionParams) any {
		if c := s.cursorAt(params); c != nil {
			return f(c)
		}
		return nil
	})
}

// kinds gives the protocol's words for what a name stands for.
var kinds = [...]struct {
	completion protocol.CompletionItemKind
	symbol     protocol.SymbolKind
}{
	navigate.Variable:  {protocol.CompletionItemKindVariable, protocol.SymbolKindVariable},
	navigate.Parameter: {completion: protocol.CompletionItemKindVariable},
	navigate.Function:  {protocol.CompletionItemKindFunction, protocol.SymbolKindFunction},
	navigate.Type:      {protocol.CompletionItemKindClass, protocol.SymbolKindClass},
	navigate.Field:     {protocol.CompletionItemKindField, protocol.SymbolKindField},
	navigate.Method:    {completion: protocol.CompletionItemKindMethod},
	navigate.Constant:  {completion: protocol.CompletionItemKindConstant},
	navigate.Keyword:   {completion: protocol.CompletionItemKindKeyword},
	navigate.File:      {completion: protocol.CompletionItemKindFile},
	navigate.Folder:    {completion: protocol.CompletionItemKindFolder},
}

func (c *cursor) completion() any {
	typed, candidates := c.program.Complete(c.offset)
	replaced := rangeOf(typed)
	items := make([]protocol.CompletionItem, len(candidates))
	for i, d := range candidates {
		items[i] = protocol.CompletionItem{Label: d.Name, Kind: kinds[d.Kind].completion, SortText: protocol.NewOptional(fmt.Sprintf("%06d", i))}
		if d.Kind == navigate.File || d.Kind == navigate.Folder { // their names are more than one word
			items[i].TextEdit = &protocol.TextEdit{Range: replaced, NewText: d.Name}
		}
		if header, _, _ := strings.Cut(d.Header(), "\n"); header != "" {
			items[i].Detail = protocol.NewOptional(header)
		}
		if doc := d.Doc(); doc != "" {
			items[i].Documentation = protocol.String(doc)
		}
	}
	return &protocol.CompletionList{Items: items}
}

// maxShown is the most overloads that a hover shows.
const maxShown = 12

func (c *cursor) hover() any {
	at, found := c.program.At(c.offset)
	if found == nil {
		return nil
	}
	var parts []string
	for _, d := range found[:min(len(found), maxShown)] {
		fence := "```"
		for strings.Contains(d.Header(), fence) {
			fence += "`"
		}
		parts = append(parts, strings.TrimSpace(fence+"quasar\n"+d.Header()+"\n"+fence+"\n"+asMarkdown(d.Doc())))
	}
	return &protocol.Hover{Range: new(rangeOf(at)), Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: strings.Join(parts, "\n\n")}}
}

// asMarkdown escapes one line of text, so that it shows as it is.
func asMarkdown(text string) string {
	var b strings.Builder
	for i, r := range text {
		if strings.ContainsRune("\\`*_[]<>&~", r) || i == 0 && strings.ContainsRune("#+-=", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func (c *cursor) signatureHelp() any {
	signatures := c.program.Signatures(c.offset)
	if signatures == nil {
		return nil
	}
	fitting := max(0, slices.IndexFunc(signatures, func(s navigate.Signature) bool { return s.Active < len(s.Params) }))
	help := &protocol.SignatureHelp{ActiveSignature: new(uint32(fitting)), ActiveParameter: protocol.NewNullable(uint32(signatures[fitting].Active))}
	for _, s := range signatures {
		units := func(offset int32) uint32 { return uint32(len(utf16.Encode([]rune(s.Label.Text[:offset])))) }
		info := protocol.SignatureInformation{Label: s.Label.Text, ActiveParameter: protocol.NewNullable(uint32(s.Active))}
		for _, p := range s.Params {
			info.Parameters = append(info.Parameters, protocol.ParameterInformation{Label: protocol.ParameterInformationLabelTuple{units(p.Start), units(p.End)}})
		}
		if doc := s.Doc(); doc != "" {
			info.Documentation = protocol.String(doc)
		}
		help.Signatures = append(help.Signatures, info)
	}
	return help
}

func (c *cursor) definition() any {
	_, found := c.program.At(c.offset)
	var places []protocol.Location
	for _, d := range found {
		if d.At.File != nil {
			places = append(places, c.location(d.At))
		}
	}
	if places == nil {
		return nil
	}
	return places
}

func (c *cursor) highlights() any {
	_, found := c.program.At(c.offset)
	if found == nil {
		return nil
	}
	var list []protocol.DocumentHighlight
	for _, at := range c.program.Uses(found) {
		list = append(list, protocol.DocumentHighlight{Range: rangeOf(at)})
	}
	return list
}

func (s *server) references(params *protocol.ReferenceParams) any {
	c := s.cursorAt(&params.TextDocumentPositionParams)
	if c == nil {
		return nil
	}
	_, found := c.program.At(c.offset)
	if found == nil {
		return nil
	}
	var places []protocol.Location
	for _, program := range c.programsThatMayName(found[0]) {
		for _, at := range program.Uses(found) {
			if params.Context.IncludeDeclaration || !slices.ContainsFunc(found, func(d *navigate.Definition) bool { return d.At == at }) {
				places = append(places, c.location(at))
			}
		}
	}
	return places
}

// programsThatMayName lists the cursor's own program, its imports and the workspace's other files, as far as they have the word.
func (c *cursor) programsThatMayName(d *navigate.Definition) []*navigate.Program {
	programs := []*navigate.Program{c.program}
	if !d.IsShared() {
		return programs
	}
	var paths []string
	for _, o := range c.program.Files() {
		paths = append(paths, o.File.Name)
	}
	seen := map[*source.File]bool{c.program.File: true}
	for _, path := range append(paths, c.programs()...) {
		if t, err := c.text(path); err == nil && !seen[t.file] && strings.Contains(t.file.Text, d.Name) {
			seen[t.file] = true
			programs = append(programs, navigate.NewProgram(t.outline(), c.view))
		}
	}
	return programs
}

func (s *server) symbols(params *protocol.DocumentSymbolParams) any {
	d := s.files.document(params.TextDocument.URI)
	if d == nil {
		return nil
	}
	tree := symbolsOf(d.outline().Definitions(), true)
	if s.hasOutlineAsATree {
		return tree
	}
	var flat []protocol.SymbolInformation
	var add func([]protocol.DocumentSymbol, *string)
	add = func(symbols []protocol.DocumentSymbol, container *string) {
		for _, symbol := range symbols {
			base := protocol.BaseSymbolInformation{Name: symbol.Name, Kind: symbol.Kind, ContainerName: container}
			flat = append(flat, protocol.SymbolInformation{BaseSymbolInformation: base, Location: protocol.Location{URI: d.uri, Range: symbol.Range}})
			add(symbol.Children, &symbol.Name)
		}
	}
	add(tree, nil)
	return flat
}

// symbolsOf lists functions, types and fields, and the variables of the top level.
func symbolsOf(definitions []*navigate.Definition, isTop bool) (symbols []protocol.DocumentSymbol) {
	for _, d := range definitions {
		if kind := kinds[d.Kind].symbol; kind != 0 && (isTop || d.Kind != navigate.Variable) {
			whole := source.Span{File: d.At.File, Start: min(d.Extent.Start, d.At.Start), End: max(d.Extent.End, d.At.End)}
			symbols = append(symbols, protocol.DocumentSymbol{
				Name: d.Name, Kind: kind, Range: rangeOf(whole), SelectionRange: rangeOf(d.At), Children: symbolsOf(d.Children, false),
			})
		}
	}
	return symbols
}
