package lsp

import (
	"context"
	"fmt"
	"path/filepath"

	"go.lsp.dev/protocol"

	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

// maxDiagnostics is the most that one document shows.
const maxDiagnostics = 1000

// check has the errors of some documents found again.
func (s *server) check(affected func(*document) bool) {
	for _, d := range s.files.documents {
		d.isStale = d.isStale || affected(d)
	}
	select {
	case s.changed <- struct{}{}:
	default: // the checker has been woken already
	}
}

func (s *server) checkAll() { s.check(func(*document) bool { return true }) }

func (s *server) keepChecking(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
		}
		s.mu.Lock()
		documents := s.files.inOrder()
		s.mu.Unlock()
		for _, d := range documents {
			if news := s.checkIfStale(d); news != nil {
				_ = s.conn.Notify(ctx, protocol.MethodTextDocumentPublishDiagnostics, news) // a broken connection ends the server
			}
		}
	}
}

// checkIfStale returns what the editor has to be told about a document, or nil.
func (s *server) checkIfStale(d *document) *protocol.PublishDiagnosticsParams {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !d.isStale || s.files.documents[d.key] != d {
		return nil
	}
	d.isStale = false
	news := &protocol.PublishDiagnosticsParams{URI: d.uri, Diagnostics: []protocol.Diagnostic{}}
	if d.isClosed {
		delete(s.files.documents, d.key)
		return news
	}
	news.Version = protocol.NewOptional(d.version)
	file, v := d.file, s.files.view()

	s.mu.Unlock()
	news.Diagnostics = v.diagnose(file)
	s.mu.Lock()

	d.imports = v.read
	for _, other := range s.files.documents { // an edit in the meantime could not know of these imports
		if v.read[other.identity] && v.uris[other.file] == "" && !other.isClosed {
			s.check(func(again *document) bool { return again == d })
		}
	}
	return news
}

// diagnose returns what blazar check says of a file. What is wrong in another file is shown on the import that leads there.
func (v *view) diagnose(file *source.File) []protocol.Diagnostic {
	module, found := resolve.Program(file, resolve.Options{Library: interp.Library{}, Strict: true, Files: v})
	var through map[*source.File]source.Span
	list := make([]protocol.Diagnostic, min(len(found), maxDiagnostics))
	for i := range list {
		d := found[i]
		at, message := d.Span, d.Message
		var related []protocol.DiagnosticRelatedInformation
		if at.File != file {
			if through == nil {
				through = importsLeadingTo(module)
			}
			line, _ := at.Position()
			related = append(related, protocol.DiagnosticRelatedInformation{Location: v.location(at), Message: message})
			at, message = through[at.File], fmt.Sprintf("%s:%d: %s", filepath.Base(at.File.Name), line, message)
			at.File = file
		}
		if d.Suggestion != "" {
			message += "\ndid you mean `" + d.Suggestion + "`?"
		}
		for _, note := range d.Notes {
			if note.Span.File == nil {
				message += "\n" + note.Message
			} else {
				related = append(related, protocol.DiagnosticRelatedInformation{Location: v.location(note.Span), Message: note.Message})
			}
		}
		list[i] = protocol.Diagnostic{
			Range: rangeOf(at), Severity: protocol.DiagnosticSeverityError, Source: protocol.NewOptional("blazar"),
			Message: protocol.String(message), RelatedInformation: related,
		}
		if d.Severity == source.Warning {
			list[i].Severity = protocol.DiagnosticSeverityWarning
		}
	}
	return list
}

// importsLeadingTo gives, for each file that a module imports directly or not, its own import that is the shortest way there.
func importsLeadingTo(main *syntax.Module) map[*source.File]source.Span {
	through := map[*source.File]source.Span{}
	for _, m := range syntax.WithImports(main) {
		for _, s := range syntax.Imports(m) {
			if _, isKnown := through[s.Module.File]; !isKnown && m == main {
				through[s.Module.File] = s.At
			} else if !isKnown {
				through[s.Module.File] = through[m.File]
			}
		}
	}
	return through
}
