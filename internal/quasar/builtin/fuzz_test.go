package builtin

import (
	"bufio"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/npyfile"
	"github.com/blazar-lang/blazar/internal/quasar/value"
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

// FuzzAssemble gives an archive's arrays any names. What they make must be fit to be stored again.
func FuzzAssemble(f *testing.F) {
	f.Add("a/arr_1 a/arr_0/b a/__shape__ c/__null__ d/__object__", 2)
	f.Fuzz(func(t *testing.T, names string, n int) {
		var entries []npyfile.Entry
		for name := range strings.SplitSeq(names, " ") {
			entries = append(entries, npyfile.Entry{Name: name, Shape: []int{1}, Numbers: arrayOf(value.Int(n))})
		}
		if v, err := (call{}).assemble(entries, 0, 0); err == nil {
			if _, err := flatten(nil, "", v, -1); err != nil {
				t.Error(err)
			}
		}
	})
}
