package interp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/qtest"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

func TestLanguage(t *testing.T) { qtest.Run(t, "../testdata/*.q", nil) }

func load(t testing.TB, text string) *syntax.Module {
	t.Helper()
	module, diagnostics := resolve.Program(source.NewFile("test.q", text), resolve.Options{Library: interp.Library{}})
	if len(diagnostics) > 0 {
		t.Fatal(diagnostics)
	}
	return module
}

func run(ctx context.Context, module *syntax.Module, accelerator interp.Accelerator) (string, error) {
	var output strings.Builder
	err := interp.Run(ctx, module, nil, interp.Options{Scalar: array.Float32, Stdout: &output, Stderr: io.Discard, Accelerator: accelerator})
	return output.String(), err
}

func TestCancellationEndsAnyProgram(t *testing.T) {
	for name, text := range map[string]string{
		"while":     "while true; end",
		"for":       "for i = 0..1/0; end",
		"try":       "while true; try; while true; end; catch; end; end",
		"recursion": "f = n -> n > 0 ? f(n-1) + f(n-1) : 0; f(100)",
		"grid":      "parallel_do([1e6, 1e6], __kernel__ (pos : ivec2) -> 0)",
		"barrier":   "function [] = __kernel__ k(pos); while true; syncthreads; end; end; parallel_do(8, k)",
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(10*time.Millisecond, cancel)
			if _, err := run(ctx, load(t, text), nil); !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "interrupted") {
				t.Errorf("got %v, want an interruption", err)
			}
		})
	}
}

const scalarLoop = `
function y = twice(x : scalar)
    y = 2*x
end
v = zeros(8); A = ones(8, 8); s = 0
for i = 0..%d
    k = mod(i, 8)
    v[k] += twice(A[k, 7-k]) / 3 + sqrt(i)
    s = s < 100 && k != 2 ? s + v[k] : -1
end`

func TestScalarLoopsDoNotAllocate(t *testing.T) {
	allocations := func(rounds int) float64 {
		module := load(t, fmt.Sprintf(scalarLoop, rounds))
		return testing.AllocsPerRun(1, func() {
			if _, err := run(t.Context(), module, nil); err != nil {
				t.Fatal(err)
			}
		})
	}
	if few, many := allocations(10), allocations(10_000); many > few+100 {
		t.Errorf("10 rounds allocate %v times, and 10,000 rounds %v times", few, many)
	}
}

func BenchmarkScalarLoop(b *testing.B) { benchmark(b, fmt.Sprintf(scalarLoop, 100_000)) }

func BenchmarkShortVectors(b *testing.B) {
	benchmark(b, `
function [] = __kernel__ cross(y : cube, x : cube'clamped, pos : ivec2)
    total = [0.0, 0.0, 0.0]
    for d = -2..2
        total += x[pos[0]+d, pos[1], 0..2] + x[pos[0], pos[1]+d, 0..2]
    end
    y[pos[0], pos[1], 0..2] = total / 10
end
parallel_do([256, 256], zeros(256, 256, 3), ones(256, 256, 3), cross)`)
}

func benchmark(b *testing.B, text string) {
	module := load(b, text)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := run(b.Context(), module, nil); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAppendingTakesLinearMemory(t *testing.T) {
	for _, statement := range []string{`s += "word"`, `s = s + i`, `s = strcat(s, "word")`, "c = horzcat(c, `i')", "c = horzcat(c[1..999], `i')"} {
		allocated := func(rounds int) uint64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if _, err := run(t.Context(), load(t, fmt.Sprintf(`s = ""; c = cell(1000); for i = 1..%d; %s; end`, rounds, statement)), nil); err != nil {
				t.Fatal(err)
			}
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		if perRound := allocated(20_000) / 20_000; perRound > 1000 {
			t.Errorf("%s allocates %d bytes a round", statement, perRound)
		}
	}
}

func TestQuickFormsAgreeWithPackageNumeric(t *testing.T) {
	// Arrays of ints take the long way.
	const program = `samples = int([-2147483647 - 1, -7, -1, 0, 1, 3, 2147483647])
		for a = samples; for b = samples; assert((%s) == (%s)); end; end`
	for _, form := range []string{"min(#, b)", "max(#, b)", "mod(#, b)", "and(#, b)", "or(#, b)", "xor(#, b)", "# < b", "# >= b", "# != b", "int(# / b)"} {
		text := fmt.Sprintf(program, strings.Replace(form, "#", "a", 1), strings.Replace(form, "#", "(a + vec[int](1))", 1))
		if _, err := run(t.Context(), load(t, text), nil); err != nil {
			t.Errorf("%s: %v", form, err)
		}
	}
}

// TestQuickWaysAgreeWithTheGeneralOnes compares each call on numbers with the same on arrays of one element.
func TestQuickWaysAgreeWithTheGeneralOnes(t *testing.T) {
	const program = `
numbers = ` + "`0, 1, -1, 7, -33, 16777217, 2147483647, -2147483647-1, 0.0, -0.0, 0.5, -2.5, 0.49999997, 1e30, 1/0, -1/0, 0/0'" + `
boxed = x -> type(x, "int") ? int([1]) * x : [x]
for x = numbers
    for y = numbers
        a = x; b = y; quick = %[1]s
        a = boxed(x); b = boxed(y); general = (%[1]s)[0]
        same = quick == general && 1/quick == 1/general || isnan(quick) && isnan(general)
        assert(same && (type(quick) == type(general) || %[2]t), x, " and ", y, " give ", quick, " and ", general)
    end
end`
	for _, e := range strings.Fields("a+b a-b a.*b a./b a<b a<=b a>b a>=b a==b a!=b -a min(a,b) max(a,b) and(a,b) or(a,b) xor(a,b) " +
		"shl(a,b) shr(a,b) abs(a) float(a) floor(a) ceil(a) round(a) sqrt(a) int(a) mod(a,b)") {
		for _, scalar := range []array.Elem{array.Float32, array.Float64} {
			module := load(t, fmt.Sprintf(program, e, strings.ContainsAny(e, "<>=")))
			if err := interp.Run(t.Context(), module, nil, interp.Options{Scalar: scalar}); err != nil {
				t.Errorf("%s in %s: %v", e, scalar, err)
			}
		}
	}
}

func TestNestedConditionsCompileInLinearTime(t *testing.T) {
	const depth = 200
	text := "v = [1, 0]; n = 1; if " + strings.Repeat("n && (n > 1 || (", depth) + "v" + strings.Repeat(") || 0)", depth) + `; print "all"; else; print "not all"; end`
	if output, err := run(t.Context(), load(t, text), nil); output != "not all\n" || err != nil {
		t.Errorf("got %q, %v", output, err)
	}
}
