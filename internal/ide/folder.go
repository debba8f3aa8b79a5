package ide

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// maxFound is the most files and folders that a search by name looks at.
const maxFound = 200_000

// folder is the opened folder. Names are relative to it, with slashes.
type folder struct {
	root *os.Root
	// changing makes the test before a change, and the change, one step for all tabs.
	changing sync.Mutex
}

type entry struct {
	Name   string `json:"name"`
	Folder bool   `json:"folder,omitempty"`

	lowered string
}

// open opens a file or a folder to read. A pipe does not make it wait.
func (f *folder) open(name string) (*os.File, error) {
	return f.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (f *folder) entries(name string) ([]fs.DirEntry, error) {
	dir, err := f.open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }() // only read from
	return dir.ReadDir(-1)
}

// list returns what a folder holds, folders first, in the order that people expect.
func (f *folder) list(name string) ([]entry, error) {
	found, err := f.entries(name)
	if err != nil {
		return nil, err
	}
	list := make([]entry, 0, len(found))
	for _, e := range found {
		isFolder := e.IsDir()
		if e.Type() == fs.ModeSymlink {
			target, err := f.root.Stat(path.Join(name, e.Name()))
			isFolder = err == nil && target.IsDir()
		}
		if e.Name() != ".git" {
			list = append(list, entry{e.Name(), isFolder, strings.ToLower(e.Name())})
		}
	}
	slices.SortFunc(list, func(a, b entry) int {
		switch {
		case a.Folder == b.Folder:
			return cmp.Or(datafile.CompareNames(a.lowered, b.lowered), cmp.Compare(a.Name, b.Name))
		case a.Folder:
			return -1
		}
		return 1
	})
	return list, nil
}

// index is the files that can be opened by name.
type index struct {
	Paths []string `json:"paths"`
	// Partial says that the folder is too large to search whole.
	Partial bool `json:"partial"`
}

// files lists the files below the folder, nearest first, but for those in hidden and linked folders.
func (f *folder) files() index {
	found, seen := index{Paths: []string{}}, 0
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		if seen >= maxFound {
			found.Partial = true
			break
		}
		entries, _ := f.entries(queue[0]) // a folder that cannot be read has nothing to open
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
		seen += len(entries)
		for _, e := range entries {
			switch name := path.Join(queue[0], e.Name()); {
			case !e.IsDir():
				found.Paths = append(found.Paths, name)
			case !strings.HasPrefix(e.Name(), ".") && e.Name() != "node_modules":
				queue = append(queue, name)
			}
		}
	}
	return found
}

// stamp changes when a file or the list of a folder does. It is empty for what cannot be reached.
func (f *folder) stamp(name string) string {
	info, err := f.root.Stat(name)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size(), info.Mode())
}

// create makes an empty file or folder, with the folders above it.
func (f *folder) create(name string, isFolder bool) error {
	if err := f.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if isFolder {
		return f.root.Mkdir(name, 0o777)
	}
	file, err := f.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return file.Close()
}

// rename moves a file or a folder, but never onto another.
func (f *folder) rename(from, to string) error {
	f.changing.Lock()
	defer f.changing.Unlock()
	moved, err := f.root.Lstat(from)
	if err != nil {
		return err
	}
	// Where case is ignored, a name that differs only in case is the file itself.
	switch taken, err := f.root.Lstat(to); {
	case err == nil && (!os.SameFile(moved, taken) || !strings.EqualFold(from, to)):
		return refusal{http.StatusConflict, to + " exists already"}
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case strings.HasPrefix(to, from+"/"):
		return refusal{http.StatusBadRequest, "it cannot move into itself"}
	}
	if err := f.root.MkdirAll(path.Dir(to), 0o777); err != nil {
		return err
	}
	return f.root.Rename(from, to)
}
