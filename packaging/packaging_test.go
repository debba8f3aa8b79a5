package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/go/packages"
)

// Compiling for a target takes minutes. Checking the types of Blazar's own code, against the declarations of all else, takes seconds.
func TestOtherSystemsStillBuild(t *testing.T) {
	root, _ := filepath.Abs("..")
	isOwn := func(path string) bool { return strings.HasPrefix(path, root+string(filepath.Separator)) }
	parse := func(positions *token.FileSet, path string, text []byte) (*ast.File, error) {
		file, err := parser.ParseFile(positions, path, text, parser.SkipObjectResolution)
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && !isOwn(path) {
				function.Body = nil
			}
		}
		return file, err
	}
	for _, target := range targets {
		if target.name != "windows-amd64" && target.name != "macos-arm64" { // with Linux, these have every file
			continue
		}
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo, Dir: root, Env: target.environment(), BuildFlags: []string{"-tags=" + target.tags}, ParseFile: parse,
		}, command)
		if err != nil {
			t.Fatal(err)
		}
		for p := range packages.Postorder(loaded) {
			for _, problem := range p.Errors {
				if isOwn(problem.Pos) || problem.Kind == packages.ListError {
					t.Errorf("%s: %v", target.name, problem)
				}
			}
		}
	}
}

func TestEveryLibraryHasItsLicence(t *testing.T) {
	t.Chdir("..")
	if _, err := os.Stat("web/node_modules"); err != nil {
		t.Skip("the web pages' libraries are not installed")
	}
	text, err := targets[0].licences()
	if err != nil {
		t.Fatal(err)
	}
	for _, wanted := range []string{"Go: LICENSE", "github.com/spf13/cobra v", "LICENSE-SIL", "npm preact "} {
		if !bytes.Contains(text, []byte(wanted)) {
			t.Errorf("the licences lack %q", wanted)
		}
	}
	if bytes.Contains(text, []byte("npm typescript")) {
		t.Error("a tool that is not shipped is among them")
	}
}

func TestArchivesReadBack(t *testing.T) {
	files, when := []file{{"blazar", []byte("code"), true}, {"docs/a.md", []byte("text"), false}}, time.Unix(1e9, 0).UTC()
	var tarred, zipped bytes.Buffer
	if packTar(&tarred, "top", files, when) != nil || packZip(&zipped, "top", files, when) != nil {
		t.Fatal("cannot pack")
	}
	unzipped, err := zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len()))
	if err != nil {
		t.Fatal(err)
	}
	inflated, err := gzip.NewReader(&tarred)
	if err != nil {
		t.Fatal(err)
	}
	members := tar.NewReader(inflated)
	for _, f := range files {
		if header, err := members.Next(); err != nil || header.Name != "top/"+f.name || header.FileInfo().Mode() != f.mode() || !header.ModTime.Equal(when) {
			t.Errorf("%s is in the tar as %v, %v", f.name, header, err)
		}
		if data, err := fs.ReadFile(unzipped, "top/"+f.name); err != nil || !bytes.Equal(data, f.data) {
			t.Errorf("%s is in the zip as %q, %v", f.name, data, err)
		}
	}
}
