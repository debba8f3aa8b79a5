package region_test

import (
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/region"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/source"
)

var (
	firstSeed = flag.Uint64("first", 0, "the seed of the first random program")
	programs  = flag.Uint64("programs", 40, "how many random programs to compare")
)

// transcript returns what a program prints, followed by its rendered error if it has one.
func transcript(t testing.TB, text string, scalar array.Elem, accelerator interp.Accelerator) string {
	t.Helper()
	module, diagnostics := resolve.Program(source.NewFile("test.q", text), resolve.Options{Library: interp.Library{}})
	if len(diagnostics) > 0 {
		t.Fatalf("%s\n%s", source.Render(diagnostics), text)
	}
	var output strings.Builder
	options := interp.Options{Scalar: scalar, Stdout: &output, Stderr: io.Discard, Accelerator: accelerator}
	if err := interp.Run(t.Context(), module, nil, options); err != nil {
		output.WriteString(source.Render(err))
	}
	return output.String()
}

func TestRandomProgramsAgreeWithTheInterpreter(t *testing.T) {
	onEachDevice(t, func(t *testing.T, target device.Device) {
		compiled, finished := 0, 0
		for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
			text := randomProgram(seed)
			scalar, policy := []array.Elem{array.Float32, array.Float32, array.Float64}[seed%3], []region.Policy{region.Always, region.EveryLoop}[seed%2]
			want := transcript(t, text, scalar, nil)
			if got := transcript(t, text, scalar, region.New(exactCompiler(target, &compiled), policy)); got != want {
				t.Errorf("seed %d:\n%s\ncompiled:\n%s\ninterpreted:\n%s", seed, text, got, want)
			}
			if !strings.Contains(want, "error: ") {
				finished++
			}
		}
		if total := int(*programs); total > 20 && (compiled < total || finished < total/3) {
			t.Errorf("of %d programs %d ran to their end, and %d regions were compiled", total, finished, compiled)
		}
	})
}
