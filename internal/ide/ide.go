// Package ide is the server of `blazar ide`; the page is in web/src/ide. It gives the page one folder's files, a
// language server, and a child process that runs a program and speaks DAP.
//
// The handler trusts whoever reaches it, so it belongs behind internal/server. Files are reached through an os.Root
// alone. That guards against mistakes and planted links; a program that is run has all the user's rights.
//
// A save is atomic and names the version of the file that it replaces. One program runs at a time. It belongs to the
// IDE and not to a tab, so it outlasts a reload or a broken tunnel, and no tab can hold it up.
//
// Files of up to source.MaxSize can be edited, and image files are shown as figures. Of a program's output the last megabyte is kept.
package ide

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/coder/websocket"

	"github.com/blazar-lang/blazar/internal/lsp"
	"github.com/blazar-lang/blazar/internal/server"
)

// Options connect the IDE to the rest of Blazar.
type Options struct {
	// Path is a folder, or a file to show with the folder that holds it.
	Path string
	// StateDir keeps unsaved text, tabs and settings, for each opened folder.
	StateDir string
	// Adapter is the command line of a debug adapter.
	Adapter []string
	// Devices names what a program may run on, the default first.
	Devices []string
}

// IDE is the handler of everything but the page itself. Close it, or a program may run on.
type IDE struct {
	*http.ServeMux
	options Options
	// dir is the absolute name of the folder, and file the name in it of the file to show first, if any.
	dir, file string
	folder    *folder
	store     store

	// changing is held while one run takes the place of another.
	changing sync.Mutex
	closed   bool
	run      *run
}

// Open opens the folder.
func Open(options Options) (*IDE, error) {
	ide := &IDE{ServeMux: http.NewServeMux(), options: options}
	var err error
	if ide.dir, ide.file, err = locate(options.Path); err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", options.Path, refusalOf(err))
	}
	root, err := os.OpenRoot(ide.dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", options.Path, refusalOf(err))
	}
	ide.folder, ide.store = &folder{root: root}, store{filepath.Join(options.StateDir, digest([]byte(ide.dir)))}
	ide.folder.mount(ide.ServeMux)
	ide.HandleFunc("GET /api/run", func(w http.ResponseWriter, _ *http.Request) { answer(w, "", ide.runStatus(), nil) })
	ide.HandleFunc("PUT /api/state", ide.store.putValue)
	ide.HandleFunc("POST /api/stop", func(w http.ResponseWriter, _ *http.Request) {
		if r := ide.current(); r != nil {
			r.stop(stopGrace)
		}
		answer(w, "", nil, nil)
	})
	ide.Handle("GET /lsp", server.Socket(maxMessage, ide.talkLanguage))
	ide.Handle("GET /dap/start", server.Socket(maxMessage, ide.startAndFollow))
	ide.Handle("GET /dap/follow", server.Socket(maxMessage, func(ctx context.Context, socket *websocket.Conn) {
		if r := ide.current(); r != nil {
			r.follow(ctx, socket, ide.admit)
		}
	}))
	ide.Handle("/figures/", http.StripPrefix("/figures", http.HandlerFunc(ide.proxyFigures)))
	return ide, nil
}

func locate(path string) (dir, file string, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return "", "", err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", "", err
	}
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return path, "", err
	}
	return filepath.Dir(path), filepath.Base(path), nil
}

// Name is the name of the opened folder, without those above it.
func (ide *IDE) Name() string { return filepath.Base(ide.dir) }

// Close ends the program, if one runs, and lets no other start.
func (ide *IDE) Close() error {
	ide.changing.Lock()
	defer ide.changing.Unlock()
	if ide.closed = true; ide.run != nil {
		ide.run.stop(closeGrace)
	}
	return ide.folder.root.Close()
}

// Workspace returns what the page starts from, ready to be written as JSON.
func (ide *IDE) Workspace() any {
	return struct {
		Dir     string                     `json:"dir"`
		File    string                     `json:"file"`
		Devices []string                   `json:"devices"`
		State   map[string]json.RawMessage `json:"state"`
	}{filepath.ToSlash(ide.dir), ide.file, ide.options.Devices, ide.store.all()}
}

// talkLanguage gives a tab its own language server.
func (ide *IDE) talkLanguage(ctx context.Context, socket *websocket.Conn) {
	_ = lsp.ServeMessages(ctx, textMessages{socket}, lsp.Options{Root: ide.folder.root}) // the page connects again
}

type textMessages struct{ socket *websocket.Conn }

func (m textMessages) Read(ctx context.Context) ([]byte, error) {
	_, data, err := m.socket.Read(ctx)
	return data, err
}

func (m textMessages) Write(ctx context.Context, data []byte) error {
	return m.socket.Write(ctx, websocket.MessageText, data)
}

func (ide *IDE) current() *run {
	ide.changing.Lock()
	defer ide.changing.Unlock()
	return ide.run
}

// runStatus tells a page whether there is a run to follow.
type runStatus struct {
	Debugging bool `json:"debugging"`
	Followed  bool `json:"followed"`
}

func (ide *IDE) runStatus() *runStatus {
	r := ide.current()
	if r == nil {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return &runStatus{r.debugging, r.page != nil}
}

// startAndFollow ends the last run and starts the next.
func (ide *IDE) startAndFollow(ctx context.Context, socket *websocket.Conn) {
	r, err := ide.replaceRun()
	if err != nil {
		failure := eventOf("output", output{Category: "stderr", Text: fmt.Sprintf("error: cannot start the program: %v\n", err)})
		_ = socket.Write(ctx, websocket.MessageText, failure.data) // the page may have gone
		_ = socket.Close(websocket.StatusNormalClosure, "")
		return
	}
	r.follow(ctx, socket, ide.admit)
}

func (ide *IDE) replaceRun() (*run, error) {
	ide.changing.Lock()
	defer ide.changing.Unlock()
	if ide.closed {
		return nil, http.ErrServerClosed
	}
	if ide.run != nil {
		ide.run.stop(stopGrace)
	}
	r, err := startRun(ide.options.Adapter, ide.dir)
	if err == nil {
		ide.run = r
	}
	return r, err
}

// admit refuses a program that is not in the folder.
func (ide *IDE) admit(program string) error {
	name := program
	if filepath.IsAbs(program) {
		var err error
		if name, err = filepath.Rel(ide.dir, program); err != nil || filepath.Clean(program) != filepath.FromSlash(program) {
			return errOutside
		}
	}
	if err := checkName(filepath.ToSlash(name)); err != nil {
		return err
	}
	_, err := ide.folder.root.Stat(name)
	return err
}

func (ide *IDE) proxyFigures(w http.ResponseWriter, request *http.Request) {
	figures := http.NotFoundHandler()
	if r := ide.current(); r != nil {
		r.mutex.Lock()
		if r.figures != nil {
			figures = r.figures
		}
		r.mutex.Unlock()
	}
	figures.ServeHTTP(w, request)
}
