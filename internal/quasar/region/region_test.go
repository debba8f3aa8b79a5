package region_test

import (
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/qtest"
	"github.com/blazar-lang/blazar/internal/quasar/region"
)

// onEachDevice runs a test on the reference device, and on the cpu if this machine has one.
func onEachDevice(t *testing.T, test func(*testing.T, device.Device)) {
	t.Run("reference", func(t *testing.T) { test(t, reference.New()) })
	t.Run("cpu", func(t *testing.T) {
		native, err := cpu.New(cpu.Options{Threads: 3})
		if err != nil {
			t.Skip(err)
		}
		test(t, native)
	})
}

// exactCompiler checks every pass, and rounds as the interpreter does. It counts what it compiles.
func exactCompiler(target device.Device, count *int, disabled ...string) *compiler.Compiler {
	return compiler.New(target, compiler.Options{
		Options: device.Options{Verify: true, Disabled: append([]string{"fma"}, disabled...)},
		Observe: func(device.Executable, string) { *count++ },
	})
}

func TestEverythingCompiled(t *testing.T) {
	onEachDevice(t, func(t *testing.T, target device.Device) {
		compiled := 0
		for _, pattern := range []string{"../testdata/*.q", "../*/testdata/*.q"} {
			qtest.Run(t, pattern, func(_ *testing.T, options *interp.Options) {
				options.Accelerator = region.New(exactCompiler(target, &compiled), region.Always)
			})
		}
		if compiled < 400 {
			t.Errorf("only %d regions were compiled", compiled)
		}
	})
}

func TestOwnChunksMeanTheSameInterpreted(t *testing.T) { qtest.Run(t, "testdata/*.q", nil) }

func TestNoLoopStaysInterpreted(t *testing.T) {
	onEachDevice(t, func(t *testing.T, target device.Device) {
		qtest.Run(t, "testdata/compiled_*.q", func(t *testing.T, options *interp.Options) {
			compiled := 0
			accelerator := region.New(exactCompiler(target, &compiled), region.EveryLoop)
			options.Accelerator = accelerator
			t.Cleanup(func() {
				if compiled == 0 {
					t.Error("nothing was compiled")
				}
				for _, remark := range accelerator.Remarks() {
					if strings.Contains(remark.Text, "interpreted: ") {
						t.Errorf("%s: %s", remark.Span, remark.Text)
					}
				}
			})
		})
	})
}
