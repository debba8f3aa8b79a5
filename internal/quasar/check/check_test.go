package check_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/qtest"
	"github.com/blazar-lang/blazar/internal/quasar/region"
	"github.com/blazar-lang/blazar/internal/source"
)

func TestFindings(t *testing.T) { qtest.RunChecked(t, "testdata/findings/*.q", nil) }

func TestAnAcceleratorHidesNoFinding(t *testing.T) {
	qtest.RunChecked(t, "testdata/findings/*.q", func(_ *testing.T, options *interp.Options) {
		options.Accelerator = region.New(compiler.New(reference.New(), compiler.Options{}), region.Always)
	})
}

func TestCheckingChangesNoResult(t *testing.T) {
	qtest.Run(t, "../testdata/*.q", func(_ *testing.T, options *interp.Options) {
		options.Check = func(*source.Diagnostic) {}
	})
}
