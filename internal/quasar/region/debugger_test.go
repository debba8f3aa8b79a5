package region_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/debug"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/region"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// monkey sets breakpoints and steps at random, and notes all that it sees.
type monkey struct {
	debugger *debug.Debugger
	random   *rand.Rand
	path     string
	lines    int
	// stops has the variables at each that are not optimised away, and its place as "stop".
	stops  []map[string]string
	output strings.Builder
}

func (m *monkey) Log(string) {}

func (m *monkey) scatterBreakpoints() {
	var wanted []debug.Breakpoint
	for range m.random.IntN(3) {
		wanted = append(wanted, debug.Breakpoint{Line: 1 + m.random.IntN(m.lines)})
	}
	m.debugger.SetBreakpoints(m.path, wanted)
}

func (m *monkey) Stopped(debug.Event) {
	const mostStops = 60
	_ = m.debugger.Inspect(func(stop *debug.Stop) {
		seen := map[string]string{"stop": stop.Calls()[0].At.String()}
		scopes, _ := stop.Scopes(0)
		for _, v := range scopes[0].Fields() {
			if v.Value().Host() == nil {
				seen[v.Name] = value.Format(v.Value())
			}
		}
		m.stops = append(m.stops, seen)
	})
	motion := debug.Motion(m.random.IntN(4))
	if len(m.stops) > mostStops {
		m.debugger.SetBreakpoints(m.path, nil)
		motion = debug.Continue
	} else if m.random.IntN(4) == 0 {
		m.scatterBreakpoints()
	}
	_ = m.debugger.Resume(motion, func() {})
}

func runMonkey(t *testing.T, path string, seed uint64, accelerator *region.Accelerator) *monkey {
	file, err := source.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	module, _ := resolve.Program(file, resolve.Options{Library: interp.Library{}})
	m := &monkey{random: rand.New(rand.NewPCG(seed, 0)), path: path, lines: strings.Count(file.Text, "\n")}
	m.debugger = debug.New(m)
	m.debugger.Load(module)
	m.debugger.SetCatch(debug.CatchNone)
	m.scatterBreakpoints()
	options := interp.Options{Scalar: array.Float32, Stdout: &m.output, Stderr: io.Discard, Debugger: m.debugger}
	if accelerator != nil {
		accelerator.LimitSlices(1 + int(seed%3))
		m.debugger.OnBreakpoints(accelerator.Reconsider)
		options.Accelerator, accelerator.Debugger = accelerator, m.debugger
	}
	if err := interp.Run(t.Context(), module, nil, options); err != nil {
		fmt.Fprint(&m.output, source.Render(err))
	}
	return m
}

func TestDebuggerSeesTheSameWithCompiledCode(t *testing.T) {
	onEachDevice(t, func(t *testing.T, target device.Device) {
		compiled, compared := 0, 0
		for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
			text, path := randomProgram(seed), filepath.Join(t.TempDir(), "test.q")
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			want := runMonkey(t, path, seed, nil)
			got := runMonkey(t, path, seed, region.New(exactCompiler(target, &compiled), region.EveryLoop))
			if got, want := got.output.String(), want.output.String(); got != want {
				t.Errorf("seed %d:\n%s\n%s", seed, text, firstDifference(got, want))
			}
			if plain := transcript(t, text, array.Float32, nil); strings.ReplaceAll(want.output.String(), path, "test.q") != plain {
				t.Errorf("seed %d: stopping changes the output of\n%s", seed, text)
			}
			gotStops, wantStops := got.stops, want.stops
			for i := range min(len(gotStops), len(wantStops)) {
				for name, shown := range gotStops[i] {
					if compared++; shown != wantStops[i][name] {
						t.Fatalf("seed %d, stop %d at %s: %s is %s, want %s\n%s", seed, i, wantStops[i]["stop"], name, shown, wantStops[i][name], text)
					}
				}
			}
			if len(gotStops) != len(wantStops) {
				t.Errorf("seed %d: %d stops, want %d\n%s", seed, len(gotStops), len(wantStops), text)
			}
		}
		if compiled < int(*programs) || compared < int(*programs) {
			t.Errorf("only %d regions were compiled, and %d values compared", compiled, compared)
		}
	})
}
