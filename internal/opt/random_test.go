package opt_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
	"github.com/blazar-lang/blazar/internal/opt"
)

func through(passes []opt.Pass, disabled ...string) irtest.Pipeline {
	return func(m *ir.Module) (device.Executable, error) {
		if _, err := opt.Run(m, passes, opt.Options{Verify: true, Disabled: disabled}); err != nil {
			return nil, err
		}
		return irtest.Reference(m)
	}
}

func TestNeutralPassesKeepResults(t *testing.T) {
	irtest.Compare(t, 300, irtest.Options{}, through(opt.Neutral))
}

func TestNeutralPassesKeepTheResultsOfIdioms(t *testing.T) {
	irtest.Compare(t, 300, irtest.Options{Idioms: true}, through(opt.Neutral))
}
