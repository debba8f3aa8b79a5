package resolve

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

// Files is where imports come from. An editor has its own, with text that is not yet saved.
type Files interface {
	// Locate returns the file that a slash-separated name means in a folder or else in the working directory, or "".
	Locate(name, folder string) string
	// Read returns a file that Locate has found.
	Read(path string) (*source.File, error)
}

// Disk is the files on the disk, as a program that runs in the folder WorkingDirectory sees them.
type Disk struct{ WorkingDirectory string }

// Locate implements Files.
func (d Disk) Locate(name, folder string) string {
	return source.Locate(name, []string{folder, d.WorkingDirectory}, func(info fs.FileInfo) bool { return info.Mode().IsRegular() })
}

// Read implements Files.
func (Disk) Read(path string) (*source.File, error) { return source.Read(path) }

func (o Options) files() Files {
	if o.Files == nil {
		return Disk{WorkingDirectory: "."}
	}
	return o.Files
}

// FindImport returns the file that an import means, or "". Programs written on Windows name files in any case, and by
// paths that exist only on their author's machine, so the first folders are dropped one by one.
func FindImport(files Files, importer *source.File, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if file := files.Locate(name, filepath.Dir(importer.Name)); file != "" {
			return file
		}
	}
	return ""
}
