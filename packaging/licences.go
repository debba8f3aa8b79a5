package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// preface has what two licences ask for beyond their text: the Mozilla Public License, and FreeType's.
const preface = `Blazar contains the following libraries, unchanged. The source of each is the Go module or npm package of that name and version.
Blazar is based in part on the work of the FreeType Team, and uses it under the FreeType License.
`

// library is a part of the program that others have written.
type library struct {
	root string
	// folders holds those whose licences apply, by their paths from the root. A package may have one of its own.
	folders map[string]bool
}

// licences returns the licences of all that the target's program is made of. A library without one is an error.
func (t target) licences() ([]byte, error) {
	libraries, err := t.goLibraries()
	if err != nil {
		return nil, err
	}
	if err := addWebLibraries(libraries); err != nil {
		return nil, err
	}
	text := []byte(preface)
	for _, name := range slices.Sorted(maps.Keys(libraries)) {
		paths, err := libraries[name].licenceFiles()
		if err != nil {
			return nil, err
		}
		if paths == nil {
			return nil, fmt.Errorf("%s has no licence file in %s", name, libraries[name].root)
		}
		for _, path := range paths {
			licence, err := os.ReadFile(filepath.Join(libraries[name].root, path))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "\n======== %s: %s\n\n%s\n", name, filepath.ToSlash(path), bytes.TrimRight(licence, "\r\n"))
		}
	}
	return text, nil
}

func (l library) licenceFiles() (paths []string, err error) {
	for _, folder := range slices.Sorted(maps.Keys(l.folders)) {
		entries, err := os.ReadDir(filepath.Join(l.root, folder))
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			name := strings.ToUpper(e.Name())
			isLegal := func(start string) bool { return strings.HasPrefix(name, start) }
			switch path := filepath.Join(folder, e.Name()); {
			case e.IsDir() && (name == "LICENSES" || name == "THIRD_PARTY_LICENSES"):
				inside, _ := filepath.Glob(filepath.Join(l.root, path, "*")) // the pattern is sound
				for _, each := range inside {
					paths = append(paths, filepath.Join(path, filepath.Base(each)))
				}
			case !e.IsDir() && !strings.HasSuffix(name, ".GO") && slices.ContainsFunc([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "PATENTS"}, isLegal):
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// goLibraries returns Go itself and the modules that are linked in, by name and version.
func (t target) goLibraries() (map[string]library, error) {
	root, err := output(nil, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	libraries := map[string]library{"Go": {strings.TrimSpace(string(root)), map[string]bool{".": true}}}
	listed, err := output(t.environment(), "go", "list", "-deps", "-json=Dir,Module", "-tags="+t.tags, command)
	if err != nil {
		return nil, err
	}
	for packages := json.NewDecoder(bytes.NewReader(listed)); packages.More(); {
		var p struct {
			Dir    string
			Module *struct {
				Path, Version, Dir string
				Main               bool
			}
		}
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		if p.Module == nil || p.Module.Main {
			continue
		}
		name := p.Module.Path + " " + p.Module.Version
		if libraries[name].folders == nil {
			libraries[name] = library{p.Module.Dir, map[string]bool{".": true}}
		}
		for folder, _ := filepath.Rel(p.Module.Dir, p.Dir); folder != "."; folder = filepath.Dir(folder) {
			libraries[name].folders[folder] = true
		}
	}
	return libraries, nil
}

// addWebLibraries adds the npm packages that the pages need to run.
func addWebLibraries(libraries map[string]library) error {
	text, err := os.ReadFile(filepath.Join("web", "package-lock.json"))
	if err != nil {
		return err
	}
	var lock struct {
		Packages map[string]struct {
			Version                    string
			Dev, Optional, DevOptional bool
		}
	}
	if err := json.Unmarshal(text, &lock); err != nil {
		return err
	}
	for path, p := range lock.Packages {
		if i := strings.LastIndex(path, "node_modules/"); i >= 0 && !p.Dev && !p.Optional && !p.DevOptional {
			libraries["npm "+path[i+len("node_modules/"):]+" "+p.Version] = library{filepath.Join("web", path), map[string]bool{".": true}}
		}
	}
	return nil
}
