package ir_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
)

func TestRemoveDeadKeepsMeaning(t *testing.T) {
	irtest.Compare(t, 150, irtest.Options{}, irtest.After(ir.RemoveDead))
}

func TestRewriteKeepsMeaning(t *testing.T) {
	irtest.Compare(t, 150, irtest.Options{}, irtest.After(func(f *ir.Func) {
		ir.Rewrite(f, nil)
		ir.Rewrite(f, nil)
	}))
}
