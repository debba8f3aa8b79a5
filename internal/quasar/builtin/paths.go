package builtin

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

func pathRows() []row {
	return []row{
		{"fileread(path: string)", fileread, "All of a text file as a string, in which lines end in a line feed."},
		{"readlines(path: string)", readlines, "The lines of a text file as a cell vector, without their ends."},
		{"dir(pattern?: string)", dir, "The paths that match a pattern with * and ?, or those in a folder, as a cell vector. Numbers in them sort by value, so 2.png precedes 10.png. Hidden files match only a leading dot."},
		{"isfile(path: string)", exists(false), "Whether there is a file to read at a path."},
		{"isfolder(path: string)", exists(true), "Whether there is a folder at a path."},
		{"mkdir(path: string)", mkdir, "Makes a folder and those above it, unless they are there."},
		{"fullfile(...parts: string)", fullfile, "Joins the parts of a path."},
		{"fileparts(path: string)", fileparts, "Three results: the folder, the name, and the extension with its dot."},
		{"getenv(name: string)", getenv, `An environment variable, or "".`},
	}
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// findFile returns where a file to be read is, or the path as given if it is nowhere.
func (c call) findFile(path string) (string, bool) {
	if found := source.Locate(path, []string{".", c.Dir()}, func(fs.FileInfo) bool { return path != "" }); found != "" {
		return found, true
	}
	return path, false
}

// outputPath takes backslashes as the separators of folders, if those folders are there.
func outputPath(path string) string {
	if _, err := os.Stat(filepath.Dir(slashed(path))); err == nil {
		return slashed(path)
	}
	return path
}

func readText(path string) (string, error) {
	return datafile.Read(path, func(in *io.SectionReader) (string, error) {
		const copies = 2 // beside the bytes as read: the string, and that with other line ends
		if err := array.Reserve(copies * int(in.Size())); err != nil {
			return "", err
		}
		data, err := datafile.Bytes(in, 0, in.Size())
		if err != nil {
			return "", err
		}
		return source.DecodeText(data)
	})
}

func fileread(c call) (value.Value, error) {
	path, _ := c.findFile(c.text(0))
	text, err := readText(path)
	return value.String(text), datafile.Error("read", path, err)
}

func readlines(c call) (value.Value, error) {
	text, err := fileread(c)
	if err != nil || text.Text() == "" {
		return value.CellOf(), err
	}
	return split(strings.TrimSuffix(text.Text(), "\n"), "\n")
}

func dir(c call) (value.Value, error) {
	pattern := "."
	if c.has(0) {
		pattern = slashed(c.text(0))
	}
	literal := strings.NewReplacer("[", "[[]", `\`, `\\`).Replace // only * and ? are special
	for _, folder := range []string{".", c.Dir()} {
		full := pattern
		if !filepath.IsAbs(full) {
			full = filepath.Join(folder, pattern)
		}
		if info, err := os.Stat(full); err == nil && info.IsDir() {
			full = filepath.Join(full, "*")
		}
		paths, err := filepath.Glob(literal(filepath.ToSlash(full)))
		if err != nil {
			return c.fail("%w", err)
		}
		isHidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
		if !isHidden(full) {
			paths = slices.DeleteFunc(paths, isHidden)
		}
		if len(paths) > 0 {
			slices.SortStableFunc(paths, datafile.CompareNames)
			return cellOfStrings(paths), nil
		}
	}
	return value.CellOf(), nil
}

func exists(folder bool) func(call) (value.Value, error) {
	return func(c call) (value.Value, error) {
		path, _ := c.findFile(c.text(0))
		info, err := os.Stat(path)
		return value.Bool(err == nil && info.IsDir() == folder), nil
	}
}

func mkdir(c call) (value.Value, error) {
	return none, datafile.Error("make the folder", c.text(0), os.MkdirAll(slashed(c.text(0)), 0o777))
}

func fullfile(c call) (value.Value, error) {
	parts := make([]string, len(c.args))
	for i := range parts {
		parts[i] = slashed(c.text(i))
	}
	return value.String(filepath.Join(parts...)), nil
}

func fileparts(c call) (value.Value, error) {
	folder, name := filepath.Split(slashed(c.text(0)))
	if len(folder) > 1 {
		folder = folder[:len(folder)-1]
	}
	extension := filepath.Ext(name)
	return value.Tuple(value.String(folder), value.String(strings.TrimSuffix(name, extension)), value.String(extension)), nil
}

func getenv(c call) (value.Value, error) { return value.String(os.Getenv(c.text(0))), nil }
