package opt_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
	"github.com/blazar-lang/blazar/internal/opt"
)

func TestPromoteKeepsMeaning(t *testing.T) {
	irtest.Compare(t, 200, irtest.Options{With: irtest.Variables}, irtest.After(func(f *ir.Func) {
		opt.Promote(&opt.Context{}, f)
		if f.Body.Find(func(v *ir.Value) bool { return v.Op == ir.OpVar }) != nil {
			panic("a variable is left")
		}
	}))
}
