package source

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Locate returns the first accepted file that a name means in one of the folders, or "". Programs written on
// Windows separate folders with backslashes and name files in any case; the exact spelling comes first.
func Locate(name string, folders []string, accept func(fs.FileInfo) bool) string {
	slashed := strings.ReplaceAll(name, `\`, "/")
	if volume := filepath.VolumeName(name); path.IsAbs(slashed[len(volume):]) { // only Windows has volumes
		folders, name, slashed = []string{volume + "/"}, name[len(volume):], slashed[len(volume):]
	}
	for _, join := range []func(folder string) string{
		func(folder string) string { return filepath.Join(folder, name) },
		func(folder string) string { return filepath.Join(folder, slashed) },
		func(folder string) string { return joinAnyCase(folder, slashed) },
	} {
		for _, folder := range folders {
			file := join(folder)
			if info, err := os.Stat(file); err == nil && accept(info) {
				return file
			}
		}
	}
	return ""
}

// Identity is the same for all names of one file.
func Identity(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	return name
}

func joinAnyCase(folder, name string) string {
	for part := range strings.SplitSeq(name, "/") {
		if _, err := os.Lstat(filepath.Join(folder, part)); err != nil {
			entries, _ := os.ReadDir(folder) // what cannot be listed has no other spelling
			if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), part) }); i >= 0 {
				part = entries[i].Name()
			}
		}
		folder = filepath.Join(folder, part)
	}
	return folder
}
