package stdlib_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/qtest"
	"github.com/blazar-lang/blazar/internal/quasar/region"
)

// The figures come from other libraries, by way of bench/library/figures.py.
func TestFiguresOfOtherLibraries(t *testing.T) {
	const figures = "testdata/figures/*.q"
	for _, scalar := range []array.Elem{array.Float32, array.Float64} {
		t.Run("interpreted/"+scalar.String(), func(t *testing.T) {
			t.Parallel()
			qtest.Run(t, figures, func(_ *testing.T, options *interp.Options) { options.Scalar = scalar })
		})
		t.Run("compiled/"+scalar.String(), func(t *testing.T) {
			t.Parallel()
			native, err := cpu.New(cpu.Options{Threads: 3})
			if err != nil {
				t.Skip(err)
			}
			checking := compiler.New(native, compiler.Options{Options: device.Options{Verify: true}})
			qtest.Run(t, figures, func(_ *testing.T, options *interp.Options) {
				options.Scalar, options.Accelerator = scalar, region.New(checking, region.Always)
			})
		})
	}
}
