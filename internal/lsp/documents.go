package lsp

import (
	"net/url"
	"path/filepath"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/blazar-lang/blazar/internal/quasar/navigate"
	"github.com/blazar-lang/blazar/internal/source"
)

// text is one state of a file, in the editor or on the disk.
type text struct {
	file    *source.File
	outline func() *navigate.Outline
}

func newText(file *source.File) text {
	return text{file, sync.OnceValue(func() *navigate.Outline { return navigate.NewOutline(file) })}
}

// document is a file that the editor has open.
type document struct {
	text
	key, uri uri.URI // in canonical form, and as the editor spells it
	identity string
	version  int32

	isStale  bool            // its errors have to be found again
	isClosed bool            // its errors have yet to be withdrawn
	imports  map[string]bool // the identities of the files that its last check read
}

// opening is protocol.DidOpenTextDocumentParams with the URI as the editor spells it. Some know it by no other spelling.
type opening struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int32  `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
}

func (s *server) didOpen(params *opening) {
	item := params.TextDocument
	canonical, err := uri.Parse(item.URI)
	if err != nil {
		return // no later message about it can be read either
	}
	path := canonical.FsPath()
	if !canonical.IsFile() { // it has no name yet
		path = filepath.Join(s.files.disk.WorkingDirectory, url.QueryEscape(item.URI))
	}
	file := source.NewFile(path, source.WithLF(item.Text))
	s.files.documents[canonical] = &document{text: newText(file), key: canonical, uri: uri.URI(item.URI), identity: source.Identity(path), version: item.Version}
	s.checkAll()
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	d := s.files.document(params.TextDocument.URI)
	if d == nil {
		return
	}
	file := d.file
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			file = source.NewFile(file.Name, source.WithLF(change.Text))
		case *protocol.TextDocumentContentChangePartial:
			start, end := offsetOf(file, change.Range.Start), offsetOf(file, change.Range.End)
			file = source.NewFile(file.Name, file.Text[:min(start, end)]+source.WithLF(change.Text)+file.Text[max(start, end):])
		}
	}
	d.text, d.version = newText(file), params.TextDocument.Version
	s.check(func(other *document) bool { return other == d || other.imports[d.identity] })
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	if d := s.files.document(params.TextDocument.URI); d != nil {
		d.isClosed = true
		s.checkAll()
	}
}

func offsetOf(file *source.File, p protocol.Position) int32 {
	return file.UTF16Offset(int(p.Line), int(p.Character))
}

func positionOf(file *source.File, offset int32) protocol.Position {
	line, unit := file.UTF16Position(offset)
	return protocol.Position{Line: uint32(line), Character: uint32(unit)}
}

func rangeOf(at source.Span) protocol.Range {
	return protocol.Range{Start: positionOf(at.File, at.Start), End: positionOf(at.File, at.End)}
}
