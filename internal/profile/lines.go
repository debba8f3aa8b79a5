package profile

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/blazar-lang/blazar/internal/source"
)

// Line sums up one line of a file.
type Line struct {
	Place
	// Function is the index of the first function that was seen on the line.
	Function int
	// Own is spent on the line itself, and Cumulative also in all that it calls.
	Own, Cumulative time.Duration
	// Time is Own and, on the user's lines, what they spend in libraries and built-in functions. It is the figure
	// to show first: no moment is in the Time of two of the user's lines.
	Time time.Duration
	// Library says that the line is not the user's own.
	Library bool
	// OnGPU and Estimated hold if they do for any part of Time.
	OnGPU, Estimated bool
}

// Lines sums up the profile by line, in the order of files and lines. A flat table knows no lines: there each
// function's figures stand on its first one, and the part of Time that is not Own comes from the estimated tree.
func (p *Profile) Lines() []Line {
	var lines []Line
	if p.Flat != nil {
		lines = p.functionLines()
	} else {
		lines = p.pathLines()
	}
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return lines
}

func (p *Profile) pathLines() (lines []Line) {
	var indices map[Place]int
	lineOf := make([]int, len(p.Paths))
	for i, path := range p.Paths {
		lineOf[i] = -1
		if at := (Place{p.Functions[path.Function].File, path.Line}); at.File != "" {
			lineOf[i] = intern(&indices, &lines, at, Line{Place: at, Function: path.Function, Library: p.Libraries[at.File]})
		}
	}
	repeated := p.repeats(len(lines), func(i int) int { return lineOf[i] })
	userLine := make([]int, len(p.Paths)) // the nearest at or above each path
	for i, cumulative := range p.cumulative() {
		path := p.Paths[i]
		charge := func(line *Line) {
			line.Time += path.Time
			line.OnGPU = line.OnGPU || path.OnGPU
			line.Estimated = line.Estimated || path.Estimated
		}
		userLine[i] = -1
		if path.Parent != NoParent {
			userLine[i] = userLine[path.Parent]
		}
		if lineOf[i] >= 0 {
			line := &lines[lineOf[i]]
			line.Own += path.Time
			if !repeated[i] {
				line.Cumulative += cumulative
			}
			if line.Library {
				charge(line)
			} else {
				userLine[i] = lineOf[i]
			}
		}
		if userLine[i] >= 0 {
			charge(&lines[userLine[i]])
		}
	}
	return lines
}

func (p *Profile) functionLines() []Line {
	cumulative := map[Place]time.Duration{}
	for i, f := range p.Functions {
		at := Place{f.File, f.Line}
		cumulative[at] = max(cumulative[at], p.Flat.Functions[i].Cumulative)
	}
	lines := (&Profile{Functions: p.Functions, Paths: p.estimatePaths(), Libraries: p.Libraries}).pathLines()
	for i := range lines {
		line := &lines[i]
		line.Cumulative, line.Estimated = max(cumulative[line.Place], line.Own), false
		line.Time = min(line.Time, line.Cumulative)
	}
	return lines
}

// sourceExtensions keeps a profile from drawing other files into a report, which its reader may pass on.
var sourceExtensions = []string{".go", ".py", ".pyx", ".s", ".c", ".h", ".cc", ".cpp", ".hpp", ".cu", ".rs", ".q"}

// maxSourceBytes bounds all that LoadSources reads.
const maxSourceBytes = 32 << 20

// LoadSources adds to Sources the files that this machine has, for profiles that carry no text, as Python's and Go's.
// A relative name is sought in the current folder and then in the given one. The files with most time come first.
func (p *Profile) LoadSources(folder string) {
	if len(p.Sources) > 0 {
		return
	}
	times := map[string]time.Duration{}
	note := func(function int, cumulative time.Duration) {
		file := p.Functions[function].File
		times[file] = max(times[file], cumulative)
	}
	for i, cumulative := range p.cumulative() {
		note(p.Paths[i].Function, cumulative)
	}
	if p.Flat != nil {
		for f, figures := range p.Flat.Functions {
			note(f, figures.Cumulative)
		}
	}
	p.Sources = map[string]string{}
	room := int64(maxSourceBytes)
	for _, name := range slices.SortedFunc(maps.Keys(times), func(a, b string) int { return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b)) }) {
		if !slices.Contains(sourceExtensions, strings.ToLower(filepath.Ext(name))) {
			continue
		}
		path := source.Locate(name, []string{".", folder}, func(info os.FileInfo) bool { return info.Mode().IsRegular() && info.Size() <= room })
		if data, err := os.ReadFile(path); err == nil {
			room -= int64(len(data))
			p.Sources[name] = string(data)
		}
	}
}
