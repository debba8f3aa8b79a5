// Package qtest runs tests that are written in Quasar.
//
// A test file is chunks separated by lines of three dashes. Each chunk is a program of its own, which
// must run to its end unless a comment says otherwise:
//
//	x[3] = 1    % error: TEXT     the program fails on this line, with TEXT in its rendered diagnostic
//	int n = 5   % warning: TEXT   loading warns about this line
//	print 1/4   % prints: TEXT    the next line of output is TEXT; a chunk with none may print anything
//	% precision: double           the chunk runs in double mode
package qtest

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/source"
)

// Run runs each chunk of the files that match a pattern as a subtest. For each chunk, configure may
// change the options, to add an accelerator for example. It may be nil.
func Run(t *testing.T, pattern string, configure func(*testing.T, *interp.Options)) {
	t.Helper()
	run(t, pattern, configure, false)
}

// RunChecked is Run with checking on. Each finding must be expected, as an error or a warning.
func RunChecked(t *testing.T, pattern string, configure func(*testing.T, *interp.Options)) {
	t.Helper()
	run(t, pattern, configure, true)
}

func run(t *testing.T, pattern string, configure func(*testing.T, *interp.Options), checked bool) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s", pattern)
	}
	for _, path := range paths {
		file, err := source.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		line := 1
		for text := range strings.SplitSeq(file.Text, "\n---\n") {
			// Blank lines stand in for earlier chunks, so that positions are those of the file.
			chunk := source.NewFile(path, strings.Repeat("\n", line-1)+text)
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(path), line), func(t *testing.T) { runChunk(t, chunk, configure, checked) })
			line += strings.Count(text, "\n") + 2
		}
	}
}

type expectation struct {
	line int
	text string
}

func expectations(chunk *source.File, kind string) (list []expectation) {
	for i, line := range strings.Split(chunk.Text, "\n") {
		if _, text, found := strings.Cut(line, "% "+kind+":"); found {
			text, _, _ = strings.Cut(text, " % error:") // a line may have a warning and then an error
			list = append(list, expectation{i + 1, strings.TrimPrefix(text, " ")})
		}
	}
	return list
}

func runChunk(t *testing.T, chunk *source.File, configure func(*testing.T, *interp.Options), checked bool) {
	var output strings.Builder
	options := interp.Options{
		Scalar: array.Float32, Stdout: &output, Stderr: t.Output(),
		State: map[any]any{builtin.OptionsKey{}: builtin.Options{Figures: t.TempDir()}},
	}
	if strings.Contains(chunk.Text, "% precision: double") {
		options.Scalar = array.Float64
	}
	if configure != nil {
		configure(t, &options)
	}
	module, diagnostics := resolve.Program(chunk, resolve.Options{Library: interp.Library{}})
	if checked {
		options.Check = func(d *source.Diagnostic) { diagnostics = append(diagnostics, d) }
	}
	if diagnostics.Err() == nil {
		if err := interp.Run(t.Context(), module, nil, options); err != nil {
			d, ok := errors.AsType[*source.Diagnostic](err)
			if !ok {
				t.Fatal(err)
			}
			diagnostics = append(diagnostics, d)
		}
	}
	compareDiagnostics(t, chunk, diagnostics, source.Error)
	compareDiagnostics(t, chunk, diagnostics, source.Warning)

	var want strings.Builder
	for _, e := range expectations(chunk, "prints") {
		want.WriteString(e.text + "\n")
	}
	if want.Len() > 0 && output.String() != want.String() {
		t.Errorf("printed:\n%swant:\n%s", &output, &want)
	}
}

func compareDiagnostics(t *testing.T, chunk *source.File, diagnostics source.Diagnostics, severity source.Severity) {
	expected := expectations(chunk, severity.String())
	for _, d := range diagnostics {
		if d.Severity != severity {
			continue
		}
		i := slices.IndexFunc(expected, func(e expectation) bool { return e.isMetBy(d) })
		if i < 0 {
			t.Errorf("unexpected %s", d.Render())
			continue
		}
		expected = slices.Delete(expected, i, i+1)
	}
	for _, e := range expected {
		t.Errorf("%s:%d: missing %s: %s", chunk.Name, e.line, severity, e.text)
	}
}

func (e expectation) isMetBy(d *source.Diagnostic) bool {
	span, _ := d.Visible()
	if span.File == nil {
		return false
	}
	line, _ := span.Position()
	// The quoted source holds the expectation itself.
	rendered := slices.DeleteFunc(strings.Split(d.Render(), "\n"), quotedSource.MatchString)
	return line == e.line && strings.Contains(strings.Join(rendered, "\n"), e.text)
}

var quotedSource = regexp.MustCompile(`^ +\d* \| `)
