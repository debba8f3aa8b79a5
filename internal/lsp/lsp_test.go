package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/uri"
)

type object = map[string]any

// editor is the other end of a server's Messages.
type editor struct {
	t        testing.TB
	folder   string
	to, from chan []byte
	ended    chan error
	problems map[string]string // the latest of each document, by URI and version
}

func (e *editor) Read(ctx context.Context) ([]byte, error) {
	select {
	case message := <-e.to:
		return message, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (e *editor) Write(_ context.Context, message []byte) error { e.from <- message; return nil }

func connect(t testing.TB, folder string, options Options) *editor {
	e := &editor{t: t, folder: folder, to: make(chan []byte), from: make(chan []byte, 1000), ended: make(chan error, 1), problems: map[string]string{}}
	go func() { e.ended <- ServeMessages(t.Context(), e, options) }()
	return e
}

func start(t testing.TB, files map[string]string) *editor {
	e := connect(t, write(t, files), Options{})
	e.call("initialize", object{"rootUri": uri.File(e.folder)})
	return e
}

func write(t testing.TB, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func (e *editor) uri(name string) string { return string(uri.File(e.folder)) + "/" + name }

func (e *editor) send(message object) {
	message["jsonrpc"] = "2.0"
	data, _ := json.Marshal(message)
	e.to <- data
}

func (e *editor) notify(method string, params any) {
	e.send(object{"method": method, "params": params})
}

type place struct{ Start, End struct{ Line, Character int } }

func (p place) String() string {
	return fmt.Sprintf("%d:%d-%d", p.Start.Line, p.Start.Character, p.End.Character)
}

// receive returns the next message if it is an answer.
func (e *editor) receive() json.RawMessage {
	var message struct {
		Result, Error json.RawMessage
		Params        struct {
			URI         string
			Version     int
			Diagnostics []struct {
				Range   place
				Message string
			}
		}
	}
	if err := json.Unmarshal(<-e.from, &message); err != nil {
		e.t.Fatal(err)
	}
	if p := message.Params; p.URI != "" {
		e.problems[fmt.Sprint(p.URI, p.Version)] = fmt.Sprint(p.Diagnostics)
	}
	return append(message.Result, message.Error...)
}

func (e *editor) call(method string, params any) string {
	e.send(object{"id": 1, "method": method, "params": params})
	for {
		if answer := e.receive(); answer != nil {
			return string(answer)
		}
	}
}

func (e *editor) ask(method, name string, line, character int) string {
	return e.call("textDocument/"+method, object{
		"textDocument": object{"uri": e.uri(name)}, "position": object{"line": line, "character": character}, "context": object{"includeDeclaration": true},
	})
}

// places abridges an answer that lists locations.
func (e *editor) places(answer string) string {
	var list []struct {
		URI   string
		Range place
	}
	if err := json.Unmarshal([]byte(answer), &list); err != nil {
		e.t.Fatal(answer, err)
	}
	return strings.ReplaceAll(fmt.Sprint(list), e.uri(""), "")
}

func (e *editor) open(name, text string) {
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.uri(name), "version": 1, "text": text}})
}

func (e *editor) replace(name string, version, line, from, to int, text string) {
	at := object{"start": object{"line": line, "character": from}, "end": object{"line": line, "character": to}}
	e.notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri(name), "version": version}, "contentChanges": []object{{"range": at, "text": text}}})
}

// expectProblems waits for the next news of a document's version.
func (e *editor) expectProblems(name string, version int, want string) {
	e.t.Helper()
	key := fmt.Sprint(e.uri(name), version)
	for e.problems[key] == "" {
		e.receive()
	}
	expect(e.t, e.problems[key], want)
	delete(e.problems, key)
}

func expect(t testing.TB, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestPositionsCountUTF16(t *testing.T) {
	e := start(t, nil)
	e.open("a+(é).q", "gain = 1\r\nprint \"😀é\", gian\rprint 2")
	e.expectProblems("a+(é).q", 1, "[{1:13-17 `gian` is not defined\ndid you mean `gain`?}]")
	e.replace("a+(é).q", 2, 1, 14, 99, "ain")
	e.expectProblems("a+(é).q", 2, "[]")
	expect(t, e.places(e.ask("references", "a+(é).q", 1, 13)), "[{a+(é).q 0:0-4} {a+(é).q 1:13-17}]")
}

func TestImportsSeeUnsavedText(t *testing.T) {
	e := start(t, map[string]string{"sub/lib.q": "import \"deep.q\"\nsaved = 1", "deep.q": "\nprint 1 +* 2"})
	e.open("main.q", "\nimport \"sub/lib.q\"\nprint saved")
	e.expectProblems("main.q", 1, "[{1:0-18 deep.q:2: expected an expression, found `*`}]")
	e.open("sub/lib.q", "saved = 1")
	e.expectProblems("main.q", 1, "[]")
	e.replace("sub/lib.q", 2, 0, 0, 5, "typed")
	e.expectProblems("main.q", 1, "[{2:6-11 `saved` is not defined")
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.uri("sub/lib.q")}})
	e.expectProblems("sub/lib.q", 0, "[]")
	e.expectProblems("main.q", 1, "deep.q:2")
	expect(t, e.places(e.ask("definition", "main.q", 2, 7)), "[{sub/lib.q 1:0-5}]")

	if err := os.WriteFile(filepath.Join(e.folder, "deep.q"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	e.notify("workspace/didChangeWatchedFiles", object{})
	e.expectProblems("main.q", 1, "[]")
}

func TestReferencesReachFilesThatAreNotOpen(t *testing.T) {
	e := start(t, map[string]string{"sub/user.q": "import \"../lib.q\"\nprint gain", "stranger.q": "gain = 3", "lib.q": ""})
	e.open("lib.q", "gain = 1")
	expect(t, e.places(e.ask("references", "lib.q", 0, 0)), "[{lib.q 0:0-4} {sub/user.q 1:6-10}]")
}

func TestRootConfinesReading(t *testing.T) {
	around := write(t, map[string]string{"outside.q": "hidden = 1 +* 2", "opened/inside.q": "shown = 1"})
	folder := filepath.Join(around, "opened")
	if err := errors.Join(os.Symlink("../outside.q", filepath.Join(folder, "link.q")), os.Symlink("..", filepath.Join(folder, "up"))); err != nil {
		t.Skip(err)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = root.Close() }()
	e := connect(t, folder, Options{Root: root})
	e.call("initialize", object{"rootUri": uri.File(around)})
	for i, path := range []string{"../outside.q", "link.q", "up/outside.q", filepath.Join(around, "outside.q")} {
		name := fmt.Sprint(i, ".q")
		e.open(name, "import \""+path+"\"\nimport \"inside.q\"\nprint shown, hidden")
		e.expectProblems(name, 1, "cannot find the module")
		expect(t, e.ask("hover", name, 2, 7), "shown = 1")
		expect(t, e.ask("hover", name, 2, 14), "null")
	}
	e.open("list.q", "import \"../\"\nimport \"up/\"\nimport \"\"")
	expect(t, e.ask("completion", "list.q", 0, 11), `"items":[]`)
	expect(t, e.ask("completion", "list.q", 1, 11), `"items":[]`)
	expect(t, e.ask("completion", "list.q", 2, 8), `"inside.q"`)
}

func TestCommentsStayText(t *testing.T) {
	e := start(t, nil)
	e.open("a.q", "% # <b>*x*</b> [a](b)\nx = 1 % ```")
	var answer struct{ Contents struct{ Value string } }
	if err := json.Unmarshal([]byte(e.ask("hover", "a.q", 1, 0)), &answer); err != nil {
		t.Fatal(err)
	}
	expect(t, answer.Contents.Value, "````quasar\nx = 1 % ```\n````\n"+`\# \<b\>\*x\*\</b\> \[a\](b)`)
}

func TestMistakenMessages(t *testing.T) {
	e := connect(t, t.TempDir(), Options{})
	expect(t, e.ask("hover", "a.q", 0, 0), "-32002")
	e.call("initialize", object{})
	expect(t, e.call("nothing", nil), "-32601")
	expect(t, e.call("textDocument/hover", object{"position": "top"}), "-32602")
	e.notify("nothing", nil)
	e.notify("textDocument/didOpen", []int{1})
	e.replace("a.q", 2, 0, 0, 0, "x")
	expect(t, e.ask("hover", "a.q", 0, 0), "null")
	e.open("a.q", "x = 1")
	e.replace("a.q", 2, 7, 9, 3, "\nprint x")
	expect(t, e.ask("hover", "a.q", 99, 99), "x = 1")
	e.notify("exit", nil)
	if err := <-e.ended; !errors.Is(err, errNoShutdown) {
		t.Errorf("it ended with %v", err)
	}
}

// BenchmarkKeystroke times an edit of a file of 5,000 lines up to its errors, or up to the answer to a request.
func BenchmarkKeystroke(b *testing.B) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "%% Filter %d.\nfunction y = f%[1]d(x : mat, gain = 2)\n  y = zeros(size(x))\n  for m = 0..size(x, 0)-1\n    for n = 0..size(x, 1)-1\n"+
			"      y[m, n] = gain * x[m, n] + f%d(x[m-1..m+1, n])\n    end\n  end\n  print $\"{sum(y)}\"\nend\n", i, i/2)
	}
	for _, method := range []string{"errors", "completion", "hover", "references"} {
		b.Run(method, func(b *testing.B) {
			e := start(b, nil)
			e.open("a.q", text.String())
			for version := 2; b.Loop(); version++ {
				if e.replace("a.q", version, 2505, 0, 0, " "); method == "errors" {
					e.expectProblems("a.q", version, "[]")
				} else {
					e.ask(method, "a.q", 2502, 8)
				}
			}
		})
	}
}
