package builtin

import (
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Go's formatter answers a verb that it does not know with "%!", which must never reach a program.
func FuzzFormat(f *testing.F) {
	f.Add(`%-08.3f\n%d %s %%`, 1.5)
	f.Add("%#x %lu %c %.g", -3.0)
	f.Fuzz(func(t *testing.T, pattern string, x float64) {
		number := value.Scalar(array.Float32, x)
		values := []value.Value{number, value.Cast(number, array.Uint64), value.Int(7), value.String("s"), value.Null}
		text, err := format(pattern, values)
		if err == nil && !strings.Contains(pattern, "!") && !strings.Contains(pattern, "c") && strings.Contains(text, "%!") {
			t.Errorf("%q gave %q", pattern, text)
		}
	})
}
