// Packaging writes the release archives and their checksums. `make dist` bundles the web pages and then runs it, in the root of a clone.
//
// One commit gives the same bytes with the same Go: paths are trimmed, and each file has the commit's time.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const command = "./cmd/blazar"

// target is a kind of machine that gets an archive.
type target struct{ name, system, processor, tags string }

var targets = []target{
	{"linux-amd64", "linux", "amd64", ""},
	{"linux-amd64-static", "linux", "amd64", "nogpu"},
	{"linux-arm64", "linux", "arm64", ""},
	{"macos-amd64", "darwin", "amd64", ""},
	{"macos-arm64", "darwin", "arm64", ""},
	{"windows-amd64", "windows", "amd64", ""},
	{"windows-arm64", "windows", "arm64", ""},
}

func (t target) environment() []string {
	return append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.system, "GOARCH="+t.processor, "GOAMD64=v1", "GOARM64=v8.0")
}

// shipped is what an archive takes from the repository.
var shipped = []string{"README.md", "LICENSE", "CHANGELOG.md", "docs", "examples", "editors/neovim"}

// completions gives the name that each shell looks for.
var completions = [][2]string{{"bash", "blazar.bash"}, {"zsh", "_blazar"}, {"fish", "blazar.fish"}, {"powershell", "blazar.ps1"}}

func main() {
	folder := flag.String("out", filepath.Join("build", "dist"), "the `folder` to write to")
	flag.Parse()
	if err := release(*folder, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

// release writes the archives of the named targets, or of all.
func release(folder string, names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	common, err := commonFiles()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, t := range chosen {
		name, data, err := t.archive(common)
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(folder, name))
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o666)
}

func choose(names []string) ([]target, error) {
	var known []string
	for _, t := range targets {
		known = append(known, t.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no target %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return len(names) > 0 && !slices.Contains(names, t.name) }), nil
}

// output runs a program. A nil environment is this one's.
func output(environment []string, program string, args ...string) ([]byte, error) {
	c := exec.Command(program, args...)
	c.Env, c.Stderr = environment, os.Stderr
	text, err := c.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c, err)
	}
	return text, nil
}

func commonFiles() (files []file, err error) {
	listed, err := output(nil, "git", append([]string{"ls-files", "-z"}, shipped...)...)
	if err != nil {
		return nil, err
	}
	for path := range strings.SplitSeq(strings.TrimSuffix(string(listed), "\x00"), "\x00") {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: path, data: data})
	}
	for _, shell := range completions {
		script, err := output(nil, "go", "run", "-trimpath", command, "completion", shell[0])
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: "completions/" + shell[1], data: script})
	}
	return files, nil
}

func (t target) build() ([]byte, error) {
	folder, err := os.MkdirTemp("", "blazar-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }() // it is a temporary one
	path := filepath.Join(folder, "blazar")
	if _, err := output(t.environment(), "go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-tags="+t.tags, "-o", path, command); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// archive returns the name and the contents of the target's archive.
func (t target) archive(common []file) (string, []byte, error) {
	binary, err := t.build()
	if err != nil {
		return "", nil, err
	}
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return "", nil, err
	}
	var committed time.Time
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			committed, _ = time.Parse(time.RFC3339, setting.Value) // Go has written it
		}
	}
	notices, err := t.licences()
	if err != nil {
		return "", nil, err
	}
	program, suffix, pack := "blazar", ".tar.gz", packTar
	if t.system == "windows" {
		program, suffix, pack = "blazar.exe", ".zip", packZip
	}
	name := "blazar-" + info.Main.Version + "-" + t.name
	files := append([]file{{name: program, data: binary, runs: true}, {name: "THIRD-PARTY-LICENSES.txt", data: notices}}, common...)
	var packed bytes.Buffer
	err = pack(&packed, name, files, committed)
	return name + suffix, packed.Bytes(), err
}
