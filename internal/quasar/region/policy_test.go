package region_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/quasar/region"
)

// compilations runs a program and returns how many regions it compiled.
func compilations(t *testing.T, policy region.Policy, text string) int {
	t.Helper()
	count := 0
	if output := transcript(t, text, array.Float32, region.New(exactCompiler(reference.New(), &count), policy)); strings.Contains(output, "error") {
		t.Fatal(output)
	}
	return count
}

func TestWhatIsWorthCompiling(t *testing.T) {
	for text, want := range map[string]int{
		"s = 0; for i = 0..99; s += i; end":                                                            0,
		"x = ones(300); y = 2 * x + 1":                                                                 0,
		"parallel_do(50, __kernel__ (pos) -> pos)":                                                     0,
		"f = x -> x + 1; {!interpreted for}; for i = 0..50000; f(i); end":                              0,
		"s = 0; for i = 0..99999; s += i; end":                                                         1,
		"n = 400; s = 0; for i = 1..n; for j = 1..n; s += j; end; end":                                 1,
		"i = 0; while i < 100000; i += 1; end":                                                         1,
		"x = ones(200000); y = 2 * x + 1":                                                              1,
		"o = object(); o.x = ones(200000); o.x[:] = 2":                                                 1,
		"function y = f(n); y = n < 2 ? n : f(n - 1); end; f(20000)":                                   1,
		`s = ""; for i = 1..50000; s += i; end`:                                                        0,
		`s = 0; for i = 1..50000; s += i; if i < 0; print "at " + i; end; end`:                         1,
		"x = ones(64); for i = 1..100; y = x + 1; end":                                                 0,
		"x = ones(64); for i = 1..100; y = erf(x); end":                                                1,
		"x = ones(64); {!interpreted for}; for i = 1..1000; y = erf(x); end":                           1,
		"x = randn(200000)":                                                                            1,
		"x = ones(200000); a = x + 1; b = a .* x; print sum(b[0..9])":                                  1,
		"x = ones(200000); a = x + 1; b = a .* x; c = mat2cell([1]); d = b + x; e = 2 * d; print e[0]": 2,
		"x = ones(200000); x[x] = x":                                                                   1,
		"x = ones(200000); print x[x][0]":                                                              1,
		"parallel_do([300, 300], __kernel__ (pos) -> pos)":                                             1,
		"fib = n -> n < 2 ? n : fib(n - 1) + fib(n - 2); fib(20)":                                      1,
		"for i = 1..300; o = object(); s = 0; for j = 1..300; s += j; end; end":                        1,
		"x = ones(200); s = 0; for i = 1..1000; s = s + x; end; assert(s > 999)":                       1,
	} {
		if got := compilations(t, region.WhenWorthwhile, text); got != want {
			t.Errorf("%s: compiled %d regions, want %d", text, got, want)
		}
	}
}

func TestNewSizesCompileNothing(t *testing.T) {
	const program = `{!interpreted for}
		for n = 20..%d
			x : cube'clamped = zeros(n, 20, 3); y = zeros(n, 20, 3)
			parallel_do(size(y), __kernel__ (pos) -> y[pos] = x[pos + [0, 1, 0]])
			y[1..n-1, :, :] += 2 * x[0..n-2, :, :]
			for i = 0..n-1; y[i, 0, 0] = i; end
		end`
	two := compilations(t, region.Always, fmt.Sprintf(program, 21))
	if many := compilations(t, region.Always, fmt.Sprintf(program, 60)); many != two {
		t.Errorf("two sizes compiled %d regions, and many sizes %d", two, many)
	}
}

func TestAChangingConstantBecomesAParameter(t *testing.T) {
	const program = `function [] = total(r : int, label); s = 0; for k = -r..r; s += k^2; end; print label, s; end
		{!interpreted for}
		for n = 1..40; total(n, $"{n}"); end`
	if got := compilations(t, region.Always, program); got > 5 {
		t.Errorf("compiled %d regions", got)
	}
}

func TestRefusalsSayWhy(t *testing.T) {
	for text, want := range map[string]string{
		"for i = 0..1\nx = mat2cell([i, 1])\nend":                        "interpreted: it calls mat2cell, which only the interpreter can (line 2)",
		"for i = 0..99\nx = mod(i, 2) ? 1 : \"one\"\nprint x\nend":       "the result is an int on one path and a string on another (line 2)",
		"for i = 0..99; if i == 50; o = object(); endif; end":            "the branch at line 1 is interpreted; this branch is interpreted: it makes an object()",
		"try; for i = 0..1; end; catch; print i; end":                    "`i` may be read after a failure inside try",
		"o = object(); o.x = ones(9); for i = 0..99; o.x = 2 * o.x; end": "it keeps storing an array of scalar",
	} {
		accelerator := region.New(exactCompiler(reference.New(), new(int)), region.EveryLoop)
		if got, interpreted := transcript(t, text, array.Float32, accelerator), transcript(t, text, array.Float32, nil); got != interpreted {
			t.Errorf("%s: printed %q, want %q", text, got, interpreted)
		}
		if remarks := accelerator.Remarks(); len(remarks) == 0 || !strings.Contains(remarks[0].Text, want) {
			t.Errorf("%s: remarks %v, want %q", text, remarks, want)
		}
	}
}

func TestAlwaysFailsForAKernelThatCannotBeCompiled(t *testing.T) {
	const text = "parallel_do(2, __kernel__ (pos) -> mat2cell([pos]))"
	got := transcript(t, text, array.Float32, region.New(exactCompiler(reference.New(), new(int)), region.Always))
	if want := "test.q:1:36: error: cannot compile the kernel <lambda>: it calls mat2cell"; !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

// BenchmarkRepeatedLaunch includes the interpreter's share of a launch.
func BenchmarkRepeatedLaunch(b *testing.B) {
	native, err := cpu.New(cpu.Options{})
	if err != nil {
		b.Skip(err)
	}
	text := fmt.Sprintf(`x = zeros(8); y = ones(8)
		k = __kernel__ (x, y, gain, pos : int) -> x[pos] = gain * y[pos]
		{!interpreted for}
		for i = 1..%d; parallel_do(8, x, y, 0.5, k); end`, b.N)
	b.ReportAllocs()
	transcript(b, text, array.Float32, region.New(exactCompiler(native, new(int)), region.Always))
}

func TestRemarksAreAboutWhatTheProgramWrote(t *testing.T) {
	const text = `x = ones(40, 40); f = 0..99
		s = sum(x, 0)
		print size(x)
		{!serial for}
		for i = 0..39; x[i, 0] = 1; end
		try
			for i = 0..39; x[i, 0] = x[i, 2 * i]; end
		catch
		end
		function [] = smear(a, b)
			for i = 1..38; a[i] = b[i - 1] + b[i + 1]; end
		end
		smear(s, s); smear(x, x)`
	accelerator := region.New(exactCompiler(reference.New(), new(int)), region.EveryLoop)
	transcript(t, text, array.Float32, accelerator)
	got := map[int]string{}
	for _, remark := range accelerator.Remarks() {
		line, _ := remark.Span.Position()
		got[line] = remark.Text
	}
	for line, want := range map[int]string{
		2: "parallel", 3: "", 5: "serial: the program asks for this order", 7: "serial: it may fail inside `try`",
		11: "serial: `b[i - 1]` (line 11) may read what another iteration writes at `a[i]` (line 11)",
	} {
		if got[line] != want {
			t.Errorf("line %d: got %q, want %q", line, got[line], want)
		}
	}
}
