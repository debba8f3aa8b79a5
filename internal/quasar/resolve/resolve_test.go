package resolve

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

type testLibrary struct{}

func (testLibrary) Has(name string) bool       { return name == "zeros" || name == "print" }
func (testLibrary) Names() []string            { return []string{"print", "zeros"} }
func (testLibrary) HasModule(name string) bool { return name == "system.q" }

func resolveText(text string) (*syntax.Module, source.Diagnostics) {
	return Program(source.NewFile("test.q", text), Options{Library: testLibrary{}, Strict: true})
}

func TestOnlyNamesThatMayBeReadUnassignedAreCaptured(t *testing.T) {
	module, diagnostics := resolveText(`
a = 1; b = 1; c = 1; d = 1; k = 1; y = 1
function y = f(x)
    a = 2
    if x; b = 2; end
    for k = 0..1; y = a + b + k; end
    c += 1
    g = () -> d + a
end`)
	if diagnostics != nil {
		t.Fatal(diagnostics)
	}
	var captured []string
	for _, b := range module.Hoisted[0].(*syntax.FuncDef).Func.Captures {
		captured = append(captured, b.Name)
	}
	if got := strings.Join(captured, " "); got != "b c d" {
		t.Errorf("captures %s, want b c d", got)
	}
}

func TestStrictModeReportsEachUnknownNameOnce(t *testing.T) {
	_, diagnostics := resolveText(`
reduction (x : int) -> only_a_rule(x) = x
count = only_a_rule(1).method()
x : scaler = zerros(cuont) + zerros(qqq)`)
	var got []string
	for _, d := range diagnostics {
		got = append(got, d.Span.Text()+":"+d.Suggestion)
	}
	if want := []string{"scaler:scalar", "zerros:zeros", "cuont:count", "qqq:"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRulesThatMultiplyAreStopped(t *testing.T) {
	var text strings.Builder
	for i := range 40 {
		fmt.Fprintf(&text, "reduction x -> f%d(x) = f%d(x) + f%[2]d(x)\n", i, i+1)
	}
	if _, diagnostics := resolveText(text.String() + "f0(1)"); strings.Count(diagnostics.Error(), "rewritten more than") != 1 {
		t.Errorf("got %v", diagnostics)
	}
}

func TestStrictModeReportsWhatARunTolerates(t *testing.T) {
	const text = `
import "absent.q"
function [] = unused()
    total = (1 +* 2)
    print total, undefined
    break
end`
	_, strict := resolveText(text)
	_, tolerant := Program(source.NewFile("test.q", text), Options{Library: testLibrary{}})
	var lines []int
	for _, d := range strict {
		if line, _ := d.Span.Position(); d.Severity == source.Error {
			lines = append(lines, line)
		}
	}
	if want := []int{2, 4, 5, 6}; !slices.Equal(lines, want) || tolerant.Err() != nil || len(tolerant) != 3 {
		t.Errorf("strict, with errors wanted on the lines %v:\n%v\ntolerant:\n%v", want, strict, tolerant)
	}
}

func TestImportDropsTheFoldersOfAnotherMachine(t *testing.T) {
	dir := t.TempDir()
	wanted := filepath.Join(dir, "Curves", "pq.q")
	if err := errors.Join(os.Mkdir(filepath.Dir(wanted), 0o700), os.WriteFile(wanted, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if got := FindImport(Disk{}, source.NewFile(filepath.Join(dir, "main.q"), ""), "C:/Users/someone/curves/PQ.q"); got != wanted {
		t.Errorf("found %q", got)
	}
}

// FuzzProgram covers the parser too: any text gives printable diagnostics, and a tree with every name bound.
func FuzzProgram(f *testing.F) {
	paths, _ := filepath.Glob("../testdata/*.q")
	for _, path := range paths {
		file, err := source.Read(path)
		if err != nil {
			f.Fatal(err)
		}
		for chunk := range strings.SplitSeq(file.Text, "\n---\n") {
			f.Add([]byte(chunk))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := source.Decode("fuzz.q", data)
		if err != nil {
			return
		}
		file.Library = true // so that imports open no files
		module, diagnostics := Program(file, Options{Library: testLibrary{}})
		source.Render(diagnostics)
		syntax.Walk(module.Top, func(n syntax.Node) bool {
			if name, ok := n.(*syntax.Name); ok && name.Binding == nil {
				t.Errorf("%s at %s is not bound", name.Text, name.At)
			}
			return true
		})
	})
}
