package opt_test

import (
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

func TestBrokenPassIsNamed(t *testing.T) {
	panics := func(*opt.Context, *ir.Func) { panic("a bug") }
	spoils := func(_ *opt.Context, f *ir.Func) { f.Results = nil }
	for _, test := range []struct {
		run    func(*opt.Context, *ir.Func)
		verify bool
		want   string
	}{
		{panics, false, "in the pass broken, function one: a bug (opt_test.go:"},
		{spoils, false, "after the passes: function one: "},
		{spoils, true, "after the pass broken: function one: "},
	} {
		m, err := ir.Parse("one.ir", "func @one() -> i32 {\n  yield 1\n}")
		if err != nil {
			t.Fatal(err)
		}
		_, err = opt.Run(m, []opt.Pass{{Name: "broken", Run: test.run}}, opt.Options{Verify: test.verify})
		if err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}
