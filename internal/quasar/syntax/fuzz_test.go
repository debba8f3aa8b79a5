package syntax

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/source"
)

// FuzzRecovery damages programs a line at a time, which reaches the recovery code far more often than changing bytes does.
// However it is damaged, a program gives a whole tree, and never a fault without an error.
func FuzzRecovery(f *testing.F) {
	paths, _ := filepath.Glob("../testdata/*.q")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for i, chunk := range strings.Split(string(text), "\n---\n") {
			f.Add(chunk, uint(i), "")
			f.Add(chunk, uint(3*i), "    end")
		}
	}
	f.Fuzz(func(t *testing.T, text string, line uint, replacement string) {
		lines := strings.Split(text, "\n")
		lines[line%uint(len(lines))] = replacement
		module, diagnostics := Parse(source.NewFile("fuzz.q", strings.Join(lines, "\n")))
		source.Render(diagnostics)
		Walk(module.Top, func(n Node) bool {
			_ = n.Span().Text()
			if fault, ok := n.(*Fault); ok && (fault.Problem.Render() == "" || diagnostics.Err() == nil) {
				t.Errorf("the fault at %s is not reported", fault.At)
			}
			return true
		})
	})
}
