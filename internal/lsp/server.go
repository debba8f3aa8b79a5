// Package lsp is a language server for Quasar: errors while typing, completion, hover, signature help, definitions,
// references and outlines. Package navigate finds the answers; this one has the protocol and the files.
//
// Requests are answered one by one in the order they come, from the text as it stands. Errors are those of blazar
// check. Another goroutine finds them, for the latest text only, so typing never queues up work.
//
// An open document hides its file on the disk, from imports too. Other files are read when needed, and again when they change.
package lsp

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// Options configures a server.
type Options struct {
	// Root, if set, is the one folder whose files are read. It stands for the working directory, which imports
	// are also sought in. Otherwise that is the editor's first folder.
	Root *os.Root
	// Version is reported to the editor.
	Version string
}

// Messages carries whole JSON messages without headers, as a WebSocket does.
type Messages interface {
	Read(ctx context.Context) ([]byte, error)
	Write(ctx context.Context, message []byte) error
}

// Serve answers one editor on a stream of messages with Content-Length headers. It returns when the editor says
// exit, the stream ends or ctx does. A read that is then still waiting ends when the caller closes the stream.
func Serve(ctx context.Context, stream io.ReadWriter, options Options) error {
	return serve(ctx, jsonrpc2.NewHeaderStream(unclosed{stream}), options)
}

// ServeMessages is Serve for a transport that keeps messages apart by itself.
func ServeMessages(ctx context.Context, messages Messages, options Options) error {
	return serve(ctx, messageStream{ctx, messages}, options)
}

var errNoShutdown = errors.New("the editor said exit without asking for a shutdown")

type server struct {
	options Options
	conn    jsonrpc2.Conn
	stop    context.CancelCauseFunc
	changed chan struct{} // wakes the checker

	mu                sync.Mutex // guards the rest
	files             *workspace // nil until the editor has introduced itself
	isShuttingDown    bool
	hasOutlineAsATree bool
}

func serve(ctx context.Context, stream jsonrpc2.Stream, options Options) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &server{options: options, conn: jsonrpc2.NewConn(stream, jsonrpc2.WithCodec(codec{})), stop: stop, changed: make(chan struct{}, 1)}
	go s.keepChecking(running)
	s.conn.Go(running, s.handle)
	select {
	case <-s.conn.Done():
	case <-running.Done():
	}
	if cause := context.Cause(running); errors.Is(cause, errNoShutdown) {
		return cause
	} else if cause != nil {
		return nil
	}
	return s.conn.Err()
}

func (s *server) handle(_ context.Context, request *jsonrpc2.Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	method := request.Method()
	handler := s.handler(method)
	var refusal error
	switch {
	case method == protocol.MethodExit && s.isShuttingDown:
		s.stop(nil)
	case method == protocol.MethodExit:
		s.stop(errNoShutdown)
	case s.files == nil && method != protocol.MethodInitialize:
		refusal = jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "initialize comes first")
	case s.isShuttingDown:
		refusal = jsonrpc2.ErrInvalidRequest
	case handler == nil:
		refusal = jsonrpc2.ErrMethodNotFound
	default:
		var result any
		if result, refusal = handler(request.Params()); refusal == nil {
			return result, nil
		}
	}
	if !request.IsCall() { // an error for a notification would end the connection
		return nil, nil
	}
	return nil, refusal
}

type handler func(params []byte) (any, error)

func (s *server) handler(method string) handler {
	switch method {
	case protocol.MethodInitialize:
		return answer(s.initialize)
	case protocol.MethodShutdown:
		return func([]byte) (any, error) { s.isShuttingDown = true; return nil, nil }
	case protocol.MethodTextDocumentDidOpen:
		return notice(s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return notice(s.didChange)
	case protocol.MethodTextDocumentDidClose:
		return notice(s.didClose)
	case protocol.MethodTextDocumentDidSave, protocol.MethodWorkspaceDidChangeWatchedFiles:
		return func([]byte) (any, error) { s.checkAll(); return nil, nil }
	case protocol.MethodTextDocumentCompletion:
		return s.atCursor((*cursor).completion)
	case protocol.MethodTextDocumentHover:
		return s.atCursor((*cursor).hover)
	case protocol.MethodTextDocumentSignatureHelp:
		return s.atCursor((*cursor).signatureHelp)
	case protocol.MethodTextDocumentDefinition:
		return s.atCursor((*cursor).definition)
	case protocol.MethodTextDocumentDocumentHighlight:
		return s.atCursor((*cursor).highlights)
	case protocol.MethodTextDocumentReferences:
		return answer(s.references)
	case protocol.MethodTextDocumentDocumentSymbol:
		return answer(s.symbols)
	}
	return nil
}

func answer[Params any](f func(*Params) any) handler {
	return func(data []byte) (any, error) {
		var params Params
		if err := protocol.Unmarshal(data, &params); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
		}
		return f(&params), nil
	}
}

func notice[Params any](f func(*Params)) handler {
	return answer(func(params *Params) any { f(params); return nil })
}

func (s *server) initialize(params *protocol.InitializeParams) any {
	var folders []string
	add := func(folder uri.URI) {
		if folder.IsFile() {
			folders = append(folders, folder.FsPath())
		}
	}
	listed, _ := params.WorkspaceFolders.Get()
	for _, folder := range listed {
		add(folder.URI)
	}
	if root := params.RootURI; folders == nil && root != nil { //nolint:staticcheck // simple clients send nothing else
		add(*root)
	}
	if s.options.Root != nil {
		folder, _ := filepath.Abs(s.options.Root.Name()) // if it fails, no file is inside
		folders = []string{folder}
	}
	s.files = newWorkspace(s.options.Root, folders)
	if c := params.Capabilities.TextDocument; c != nil && c.DocumentSymbol != nil && c.DocumentSymbol.HierarchicalDocumentSymbolSupport != nil {
		s.hasOutlineAsATree = *c.DocumentSymbol.HierarchicalDocumentSymbolSupport
	}
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "blazar", Version: protocol.NewOptional(s.options.Version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:          &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes},
			CompletionProvider:        &protocol.CompletionOptions{TriggerCharacters: []string{"."}},
			SignatureHelpProvider:     &protocol.SignatureHelpOptions{TriggerCharacters: []string{"(", ","}},
			HoverProvider:             yes,
			DefinitionProvider:        yes,
			ReferencesProvider:        yes,
			DocumentHighlightProvider: yes,
			DocumentSymbolProvider:    yes,
		},
	}
}
