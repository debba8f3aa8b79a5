package opt_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

var update = flag.Bool("update", false, "rewrite the expected text in testdata")

var allPasses = append(slices.Clone(opt.Neutral),
	opt.Pass{Name: "invariants", Run: opt.Hoist}, // the first of its name waits for lookups
	opt.Pass{Name: "stores", Run: opt.MergeStores}, opt.Pass{Name: "skim", Run: opt.SkimSearches},
	opt.Pass{Name: "wraps", Run: opt.SplitAtWraps}, opt.Pass{Name: "split", Run: opt.SplitBorders}, opt.Pass{Name: "fma", Run: opt.FuseMultiplyAdd})

// Each archive starts with the names of the passes to run, and holds pairs of files: a case, and what it becomes.
func TestPassesOnText(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for pair := range slices.Chunk(archive.Files, 2) {
			got := transform(t, strings.Fields(string(archive.Comment)), pair[0])
			if *update {
				pair[1].Data = []byte(got)
			} else if got != string(pair[1].Data) {
				t.Errorf("%s: %s becomes\n%s\nwant\n%s", path, pair[0].Name, got, pair[1].Data)
			}
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func transform(t *testing.T, names []string, input txtar.File) string {
	m, err := ir.Parse(input.Name, string(input.Data))
	if err != nil {
		t.Fatalf("%s: %v", input.Name, err)
	}
	passes := []opt.Pass{{Run: func(_ *opt.Context, f *ir.Func) { ir.Rewrite(f, nil) }}}
	for _, name := range names {
		passes = append(passes, allPasses[slices.IndexFunc(allPasses, func(p opt.Pass) bool { return p.Name == name })])
	}
	remarks, err := opt.Run(m, passes, opt.Options{Verify: true})
	if err != nil {
		t.Fatalf("%s: %v", input.Name, err)
	}
	text := m.String()
	if slices.Contains(names, "explain") {
		text = ""
	}
	for _, remark := range remarks {
		line, _ := remark.Site.Span.Position()
		text += fmt.Sprintf("; line %d: %s\n", line, remark.Text)
	}
	return text
}
