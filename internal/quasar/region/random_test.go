package region_test

import (
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/opt"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/region"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/source"
)

var (
	firstSeed = flag.Uint64("first", 0, "the seed of the first random program")
	programs  = flag.Uint64("programs", 30, "how many random programs to compare")
)

// transcript returns what a program prints, followed by its rendered error if it has one.
func transcript(t testing.TB, text string, scalar array.Elem, accelerator interp.Accelerator) string {
	t.Helper()
	var output strings.Builder
	runInto(t, &output, text, scalar, accelerator)
	return output.String()
}

// runInto runs a program, and writes what it prints and any error.
func runInto(t testing.TB, output io.Writer, text string, scalar array.Elem, accelerator interp.Accelerator) {
	t.Helper()
	module, diagnostics := resolve.Program(source.NewFile("test.q", text), resolve.Options{Library: interp.Library{}})
	if len(diagnostics) > 0 {
		t.Fatalf("%s\n%s", source.Render(diagnostics), text)
	}
	options := interp.Options{Scalar: scalar, Stdout: output, Stderr: io.Discard, Accelerator: accelerator}
	if err := interp.Run(t.Context(), module, nil, options); err != nil {
		_, _ = io.WriteString(output, source.Render(err))
	}
}

// trial is one way to run a program compiled.
type trial struct {
	target   device.Device
	disabled []string
}

// trialsOf returns the ways to run the program of a seed. Consecutive seeds go through the numbers of threads,
// and through the optional passes, of which the second trial lacks one or all.
func trialsOf(seed uint64, natives []device.Device) []trial {
	optional := append(opt.Switches(opt.Neutral), cpu.Switches()...)
	if k := int(seed % uint64(len(optional)+2)); k < len(optional) {
		optional = optional[k : k+1]
	}
	if natives == nil {
		return []trial{{reference.New(), nil}, {reference.New(), optional}}
	}
	native := func(k uint64) device.Device { return natives[k%uint64(len(natives))] }
	return []trial{{native(seed), nil}, {native(seed / 3), optional}, {reference.New(), nil}}
}

func TestRandomProgramsAgreeWithTheInterpreter(t *testing.T) {
	var natives []device.Device
	for _, options := range []cpu.Options{{Threads: 1, Eager: true}, {Threads: 2, Eager: true}, {Threads: 7, Eager: true}, {Threads: 2}, {Threads: 7}} {
		if native, err := cpu.New(options); err == nil {
			natives = append(natives, native)
		}
	}
	compiled, finished := 0, 0
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		text := randomProgram(seed)
		scalar, policy := []array.Elem{array.Float32, array.Float32, array.Float64}[seed%3], []region.Policy{region.Always, region.EveryLoop}[seed%2]
		want := transcript(t, text, scalar, nil)
		for _, way := range trialsOf(seed, natives) {
			if got := transcript(t, text, scalar, region.New(exactCompiler(way.target, &compiled, way.disabled...), policy)); got != want {
				t.Errorf("seed %d on %s without %v:\n%s\n%s", seed, way.target.Describe(), way.disabled, text, firstDifference(got, want))
			}
		}
		if !strings.Contains(want, "error: ") {
			finished++
		}
	}
	if total := int(*programs); total > 20 && (compiled < total || finished < total/3) {
		t.Errorf("of %d programs %d ran to their end, and %d regions were compiled", total, finished, compiled)
	}
}

// firstDifference shows where two transcripts part.
func firstDifference(got, want string) string {
	const context = 150
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	around := func(text string) string { return text[max(0, at-context):min(len(text), at+context)] }
	return "compiled:\n" + around(got) + "\ninterpreted:\n" + around(want)
}
