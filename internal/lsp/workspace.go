package lsp

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/blazar-lang/blazar/internal/quasar/navigate"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/source"
)

const (
	// maxKept is how many files from the disk stay in memory between requests.
	maxKept = 256
	// maxSearched is how many names in the editor's folders a search for references looks at.
	maxSearched = 100_000
)

// workspace is the open documents and the files around them.
type workspace struct {
	root      *os.Root // nil if any file may be read
	folders   []string
	disk      resolve.Disk
	documents map[uri.URI]*document
	kept      *lru.Cache[string, savedText] // by identity
}

type savedText struct {
	text
	info fs.FileInfo
}

func newWorkspace(root *os.Root, folders []string) *workspace {
	w := &workspace{root: root, folders: folders, documents: map[uri.URI]*document{}}
	w.kept, _ = lru.New[string, savedText](maxKept) // it fails only for a size of zero
	if w.disk.WorkingDirectory = source.Identity("."); len(folders) > 0 {
		w.disk.WorkingDirectory = folders[0]
	}
	return w
}

func (w *workspace) document(name uri.URI) *document {
	if d := w.documents[name]; d != nil && !d.isClosed {
		return d
	}
	return nil
}

// inOrder lists the documents, with those that have just been closed.
func (w *workspace) inOrder() []*document {
	return slices.SortedFunc(maps.Values(w.documents), func(a, b *document) int { return strings.Compare(string(a.uri), string(b.uri)) })
}

// open is the one way to the contents of files and folders.
func (w *workspace) open(path string) (*os.File, error) {
	if w.root == nil {
		return os.Open(path)
	}
	inside, err := filepath.Rel(w.folders[0], path)
	if err != nil {
		return nil, err
	}
	return w.root.Open(inside)
}

func (w *workspace) stat(path string) (fs.FileInfo, error) {
	if w.root == nil {
		return os.Stat(path)
	}
	inside, err := filepath.Rel(w.folders[0], path)
	if err != nil {
		return nil, err
	}
	return w.root.Stat(inside)
}

// entries lists a folder in order. One that cannot be listed has none.
func (w *workspace) entries(folder string) []fs.DirEntry {
	if info, err := w.stat(folder); err != nil || !info.IsDir() {
		return nil
	}
	f, err := w.open(folder)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }() // only read from
	entries, _ := f.ReadDir(maxSearched)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

func isHidden(e fs.DirEntry) bool { return e.Name()[0] == '.' || e.Name() == "node_modules" }
func isProgram(e fs.DirEntry) bool {
	return !e.IsDir() && strings.EqualFold(filepath.Ext(e.Name()), ".q")
}

// programs lists the open documents, and then the Quasar files in the editor's folders, the nearest to the top first.
func (w *workspace) programs() (paths []string) {
	for _, d := range w.inOrder() {
		paths = append(paths, d.file.Name)
	}
	for folders, seen := slices.Clone(w.folders), 0; len(folders) > 0 && seen < maxSearched; folders = folders[1:] {
		for _, e := range w.entries(folders[0]) {
			switch seen++; {
			case isHidden(e):
			case e.IsDir():
				folders = append(folders, filepath.Join(folders[0], e.Name()))
			case isProgram(e):
				paths = append(paths, filepath.Join(folders[0], e.Name()))
			}
		}
	}
	return paths
}

// view is the workspace at one moment: each file has one text in it. It needs no lock.
type view struct {
	*workspace
	texts map[string]text // by identity
	uris  map[*source.File]uri.URI
	read  map[string]bool // the identities of the files asked for
}

func (w *workspace) view() *view {
	v := &view{workspace: w, texts: map[string]text{}, uris: map[*source.File]uri.URI{}, read: map[string]bool{}}
	for _, d := range w.inOrder() {
		if !d.isClosed {
			v.texts[d.identity], v.uris[d.file] = d.text, d.uri
		}
	}
	return v
}

func (v *view) text(path string) (text, error) {
	identity := source.Identity(path)
	v.read[identity] = true
	if t, known := v.texts[identity]; known {
		return t, nil
	}
	info, err := v.stat(path)
	if err != nil {
		return text{}, err
	}
	if !info.Mode().IsRegular() {
		return text{}, &fs.PathError{Op: "read", Path: path, Err: fs.ErrInvalid}
	}
	saved, known := v.kept.Get(identity)
	if !known || !os.SameFile(saved.info, info) || saved.info.Size() != info.Size() || !saved.info.ModTime().Equal(info.ModTime()) {
		file, err := source.ReadWith(v.open, path)
		if err != nil {
			return text{}, err
		}
		saved = savedText{newText(file), info}
		v.kept.Add(identity, saved)
	}
	v.texts[identity] = saved.text
	return saved.text, nil
}

// Locate implements resolve.Files. A file outside the root is not found, whether it exists or not.
func (v *view) Locate(name, folder string) string {
	path := filepath.Join(folder, name)
	if _, isOpen := v.texts[source.Identity(path)]; isOpen {
		return path
	}
	path = v.disk.Locate(name, folder)
	if _, err := v.stat(path); err != nil {
		return ""
	}
	return path
}

// Read implements resolve.Files.
func (v *view) Read(path string) (*source.File, error) {
	t, err := v.text(path)
	return t.file, err
}

// Import implements navigate.Workspace.
func (v *view) Import(importer *source.File, name string) *navigate.Outline {
	path := resolve.FindImport(v, importer, name)
	if path == "" {
		return nil
	}
	t, err := v.text(path)
	if err != nil {
		return nil
	}
	return t.outline()
}

// List implements navigate.Workspace.
func (v *view) List(beside *source.File, folder string) (names []string) {
	folder = filepath.Join(filepath.Dir(beside.Name), folder)
	for _, e := range v.entries(folder) {
		switch {
		case isHidden(e):
		case e.IsDir():
			names = append(names, e.Name()+"/")
		case isProgram(e) && filepath.Join(folder, e.Name()) != beside.Name:
			names = append(names, e.Name())
		}
	}
	return names
}

func (v *view) location(at source.Span) protocol.Location {
	name, isOpen := v.uris[at.File]
	if !isOpen {
		name = uri.File(at.File.Name)
	}
	return protocol.Location{URI: name, Range: rangeOf(at)}
}
