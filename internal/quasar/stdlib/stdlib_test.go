package stdlib_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/qtest"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
)

func TestFunctions(t *testing.T) { qtest.Run(t, "testdata/*.q", nil) }

// The index is read from the text without parsing, so this checks it against the parser.
func TestModulesHoldOnlyIndexedFunctions(t *testing.T) {
	for _, file := range stdlib.Modules() {
		module, diagnostics := resolve.Program(file, resolve.Options{Library: interp.Library{}, Strict: true})
		if len(diagnostics) > 0 {
			t.Fatal(diagnostics)
		}
		for _, statement := range module.Top.Body {
			definition, ok := statement.(*syntax.FuncDef)
			if !ok {
				t.Fatalf("%s is not a function", statement.Span())
			}
			if found, _ := stdlib.Lookup(definition.Name.Text); found != file {
				t.Errorf("%s: the index does not lead to %s", statement.Span(), definition.Name.Text)
			}
		}
	}
}

func TestStandardImports(t *testing.T) {
	for name, want := range map[string]bool{"system.q": true, `C:\Quasar\Quasar.UI.dll`: true, "lib/IMFILTER.Q": true, "mine.q": false} {
		if stdlib.IsStandardImport(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
