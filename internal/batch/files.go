package batch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/blazar-lang/blazar/internal/array/datafile"
)

// file is an input by the path that its pattern gives, and by its key.
type file struct{ path, key string }

// keys gives the names that the journal knows files by. Those inside the working directory are relative,
// so that it can be moved.
type keys struct{ workingDirectory string }

func newKeys() keys {
	folder, _ := os.Getwd() // without one, paths stay as they are
	return keys{folder}
}

func (k keys) of(path string) string {
	if relative, err := filepath.Rel(k.workingDirectory, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return filepath.Clean(path)
}

// match lists the files of some patterns, each once, in the order of the library's dir. As in a shell, a hidden name
// matches only a pattern that spells its dot. A folder that cannot be read is an error, not a shorter list.
func match(patterns []string) ([]file, error) {
	var files []file
	keys := newKeys()
	for _, pattern := range patterns {
		full := pattern
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(pattern, "~/") { // the quotes have kept it from the shell
			full = filepath.Join(home, pattern[2:])
		}
		paths, err := doublestar.FilepathGlob(full, doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
		if err != nil {
			return nil, fmt.Errorf("cannot list %s: %w", pattern, err)
		}
		if len(paths) == 0 {
			return nil, fmt.Errorf("no file matches %s", pattern)
		}
		for _, path := range paths {
			files = append(files, file{path, keys.of(path)})
		}
	}
	slices.SortStableFunc(files, func(a, b file) int { return cmp.Or(datafile.CompareNames(a.key, b.key), strings.Compare(a.key, b.key)) })
	return slices.CompactFunc(files, func(a, b file) bool { return a.key == b.key }), nil
}

// commonFolder returns the start that all keys have in common, up to and with a separator.
func commonFolder(files []file) string {
	if len(files) == 0 {
		return ""
	}
	folder, _ := filepath.Split(files[0].key)
	for _, f := range files {
		for !strings.HasPrefix(f.key, folder) {
			folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], filepath.Separator)+1]
		}
	}
	return folder
}
