package source

import (
	"cmp"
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
		for _, folder := range slices.Compact(slices.Clone(folders)) {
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
			part = cmp.Or(otherSpelling(folder, part), part)
		}
		folder = filepath.Join(folder, part)
	}
	return folder
}

// otherSpelling returns the first name in a folder that differs only in case, or "". It sorts no names, since a loop
// may ask a large folder for one missing file after another.
func otherSpelling(folder, name string) (found string) {
	if info, err := os.Stat(cmp.Or(folder, ".")); err != nil || !info.IsDir() { // opening a pipe would block
		return ""
	}
	listing, err := os.Open(cmp.Or(folder, "."))
	if err != nil { // what cannot be listed has no other spelling
		return ""
	}
	defer func() { _ = listing.Close() }() // only read from
	names, _ := listing.Readdirnames(0)
	for _, other := range names {
		if strings.EqualFold(other, name) && (found == "" || other < found) {
			found = other
		}
	}
	return found
}
