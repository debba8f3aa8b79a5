package builtin

import (
	"bufio"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
)

func FuzzScan(f *testing.F) {
	f.Add("n=12, -1.5e2 abc 0x1f", `n=%d,%lf %2s%*c\t%x`)
	f.Add("a-z]%", "%[^]a-c-]%[]%]%%")
	f.Fuzz(func(t *testing.T, text, pattern string) {
		values, err := scan(bufio.NewReader(strings.NewReader(text)), pattern, array.Float32)
		if err == nil && values.Len() > min(strings.Count(pattern, "%"), len(text)) {
			t.Errorf("got %s", values)
		}
	})
}
