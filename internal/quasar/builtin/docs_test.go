package builtin_test

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/manual"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
)

var update = flag.Bool("update", false, "rewrite docs/library.md")

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../../docs/library.md"
	for _, name := range stdlib.Names() {
		if manual.Lookup(name) == nil {
			t.Errorf("%s has no comment above it", name)
		}
		if slices.Contains(builtin.Names(), name) {
			t.Errorf("%s is both built in and in a module", name)
		}
	}
	want := manual.Page()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("docs/library.md is out of date (%v); run this test with -update", err)
	}
}
