package syntax

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/source"
)

// Kind is a sort of file, named by the folder that a project keeps it in.
type Kind string

// The kinds of file. An extension is text that is appended to a model.
const (
	ModelFile     Kind = "mlns"
	ExtensionFile Kind = "emlns"
	EvidenceFile  Kind = "dbs"
)

// Input is a file to be read, with what its includes need to know.
type Input struct {
	File *source.File
	// project is the path of the archive that it is a member of, if any.
	project string
	folder  string
	// onDisk is set unless it is a member or was given as text.
	onDisk fs.FileInfo
}

// Open reads a file, or with a path such as x.pracmln:name.mln a member of a project.
func Open(path string, kind Kind) (*Input, error) {
	if project, member, found := SplitMember(path); found {
		return openMember(project, kind, member)
	}
	file, err := source.Read(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	return &Input{File: file, folder: filepath.Dir(path), onDisk: info}, err
}

// FromText returns an input that is in memory. Its includes are sought in the folder of its name.
func FromText(name, text string) (*Input, error) {
	file, err := source.Decode(name, []byte(text))
	return &Input{File: file, folder: filepath.Dir(name)}, err
}

func (in *Input) isSame(other *Input) bool {
	if in.project != "" {
		return in.File.Name == other.File.Name
	}
	return in.onDisk != nil && other.onDisk != nil && os.SameFile(in.onDisk, other.onDisk)
}

// includer hands on the statements of a file, with those of the files that it includes in their place.
type includer struct {
	kind    Kind
	grammar Grammar
	handle  func(*scanner)

	active []*Input
	count  int
}

func (i *includer) read(input *Input) {
	i.active = append(i.active, input)
	var s scanner
	for s = range statements(input.File, i.grammar) {
		if whole := s.remainder(); s.accept("#include") {
			i.include(s.rest(), whole)
		} else {
			i.handle(&s)
		}
	}
	i.active = i.active[:len(i.active)-1]
}

func (i *includer) include(quoted string, span source.Span) {
	const maxDepth, maxCount = 64, 10_000
	if len(quoted) < 3 || !slices.Contains([]string{`""`, "<>"}, quoted[:1]+quoted[len(quoted)-1:]) {
		fail(span, `write #include "file", or #include <member> in a project`)
	}
	if i.count++; i.count > maxCount || len(i.active) > maxDepth {
		fail(span, "includes may nest %d deep, and number %d in all", maxDepth, maxCount)
	}
	name := quoted[1 : len(quoted)-1]
	input, err := i.find(name, quoted[0] == '<')
	if err != nil {
		fail(span, "cannot include %s: %v", name, err)
	}
	if first := slices.IndexFunc(i.active, input.isSame); first >= 0 {
		var names []string
		for _, outer := range i.active[first:] {
			names = append(names, outer.File.Name)
		}
		fail(span, "the includes form a cycle: %s -> %s", strings.Join(names, " -> "), names[0])
	}
	i.read(input)
}

// find looks beside the including files, the innermost first, and then in the working directory.
func (i *includer) find(name string, isMember bool) (*Input, error) {
	if project := i.active[len(i.active)-1].project; project != "" {
		if input, err := openMember(project, i.kind, name); err == nil || isMember {
			return input, err
		}
	}
	var folders []string
	for _, outer := range slices.Backward(i.active) {
		folders = append(folders, outer.folder)
	}
	path := source.Locate(name, append(folders, "."), func(info fs.FileInfo) bool { return info.Mode().IsRegular() })
	if path == "" {
		return nil, errors.New("there is no such file beside this one or in the working directory")
	}
	return Open(path, i.kind)
}
