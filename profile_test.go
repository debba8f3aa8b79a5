package blazar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/profile"
)

func recordProfile(ctx context.Context, t *testing.T, text string, options Options) (p *profile.Profile, printed string, err error) {
	t.Helper()
	program, err := Parse("a.q", text)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	e, err := newEngine(Options{Compile: options.Compile, Device: options.Device, Stdout: &out, Stderr: io.Discard, Figures: t.TempDir(), Profile: &Profile{}})
	if err != nil {
		t.Fatal(err)
	}
	err = program.run(ctx, nil, e, e.newInterpreter("."))
	if invalid := e.options.Profile.recorded.Validate(); invalid != nil {
		t.Fatal(invalid)
	}
	return e.options.Profile.recorded, out.String(), err
}

// callsOf returns "all/primitive" for a function.
func callsOf(p *profile.Profile, name string) string {
	var all, primitive int64
	for _, path := range p.Paths {
		if p.Functions[path.Function].Name != name {
			continue
		}
		above := path.Parent
		for above != profile.NoParent && p.Paths[above].Function != path.Function {
			above = p.Paths[above].Parent
		}
		if all += path.Calls; above == profile.NoParent {
			primitive += path.Calls
		}
	}
	return fmt.Sprint(all, "/", primitive)
}

const countedProgram = `
function y = fib(n)
    y = n < 2 ? n : fib(n-1) + fib(n-2)
end
function y = is_even(n)
    y = n == 0 ? 1 : is_odd(n-1)
end
function y = is_odd(n)
    y = n == 0 ? 0 : is_even(n-1)
end
function y = __device__ twice(x)
    y = 2 * x
end
function y = __device__ rarely(x)
    y = x + 1
end
function [] = __kernel__ fill(y : mat, pos : ivec2)
    y[pos] = twice(pos[0])
    if pos[1] < 3
        y[pos] = rarely(y[pos])
    endif
end
function [] = __kernel__ turn(y : vec, pos : int, blkpos : int, blkdim : int)
    tile = shared(blkdim)
    tile[blkpos] = y[pos]
    syncthreads
    if blkpos == 0
        y[pos] = rarely(tile[blkdim-1])
    endif
end
function [] = main()
    y = zeros(30, 40)
    z = zeros(64)
    for round = 1..4
        parallel_do(size(y), y, fill)
        parallel_do([[64], [16]], z, turn)
        for i = 0..round
            z[i] += twice(i)
        end
        print sum(y) + sum(z)
    end
    print fib(15) + fib(10), " ", is_even(21)
end
`

func TestCountsAreExactHoweverCodeRuns(t *testing.T) {
	want := map[string]string{
		"main": "1/1", "fib": "2150/2", "is_even": "11/1", "is_odd": "11/1", "fill": "4/4", "turn": "4/4", "twice": "4814/4814", "rarely": "376/376",
	}
	reference, _ := OpenDevice("reference", DeviceOptions{})
	var outputs []string
	for _, options := range []Options{{Compile: CompileNever}, {}, {Compile: CompileAlways}, {Compile: CompileAlways, Device: reference}} {
		p, printed, err := recordProfile(t.Context(), t, countedProgram, options)
		if outputs = append(outputs, printed); err != nil {
			t.Fatal(err)
		}
		for name, calls := range want {
			if got := callsOf(p, name); got != calls {
				t.Errorf("%+v: %s has %s calls, want %s", options, name, got, calls)
			}
		}
		var total time.Duration
		for _, path := range p.Paths {
			total += path.Time
		}
		if total <= 0 || total > p.Duration {
			t.Errorf("%+v: the lines have %v of %v", options, total, p.Duration)
		}
	}
	if len(slices.Compact(outputs)) > 1 {
		t.Errorf("the outputs differ: %q", outputs)
	}
}

func TestKernelsHaveTheirCallsBytesAndOperations(t *testing.T) {
	p, _, err := recordProfile(t.Context(), t, `
function [] = __kernel__ scale(y : mat, x : mat, pos : ivec2)
    y[pos] = 3 * x[pos] + 1
end
function [] = main()
    for n = [500, 1000, 1000]
        x = ones(n, 500)
        y = uninit(n, 500)
        parallel_do(size(y), y, x, scale)
        print y[1,1]
    end
end`, Options{Compile: CompileAlways})
	if err != nil {
		t.Fatal(err)
	}
	const elements = 2500 * 500
	k := slices.IndexFunc(p.Kernels, func(k profile.Kernel) bool { return k.Name == "scale" })
	if k < 0 || p.Kernels[k].Calls != 3 || p.Kernels[k].Line != 2 || p.Kernels[k].Bytes != 8*elements || p.Kernels[k].Flops != 2*elements {
		t.Errorf("the kernels are %+v", p.Kernels)
	}
	if !slices.Contains(p.Allocations, profile.Allocation{Place: profile.Place{File: "a.q", Line: 8}, Count: 3, Bytes: 4 * elements}) {
		t.Errorf("the allocations are %+v", p.Allocations)
	}
}

// Each program spends nearly all its time on the line that the advice names.
func TestAdviceNamesTheLine(t *testing.T) {
	for _, test := range []struct {
		line       int
		says, body string
	}{
		{3, "is interpreted, since it calls eval", "t = 0\nfor i = 1..20000\nt += eval(\"1 + 1\")\nend\nprint t"},
		{3, "runs on one core, since `x[i-1]`", "x = ones(20000000)\nfor i = 1..numel(x)-1\nx[i] = sqrt(x[i-1] + 2)\nend\nprint x[9]"},
		{2, "nothing reads what `spare` is given", "spare = zeros(300, 300)\nprint 1"},
		{5, "gathers or scatters", "x = ones(1000, 1000); y = zeros(size(x))\nfor round = 1..100\nfor i = 0..999; for j = 0..999\ny[i,j] += x[mod(j*j, 1000), mod(i+j, 1000)]\nend; end; end\nprint y[1,1]"},
	} {
		p, _, err := recordProfile(t.Context(), t, "function [] = main()\n"+test.body+"\nend\n", Options{})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(p.Advice, func(a profile.Advice) bool { return a.Line == test.line && strings.Contains(a.Text, test.says) }) {
			t.Errorf("no advice on line %d says %q: %+v", test.line, test.says, p.Advice)
		}
	}
}

func TestTimeInBuiltInFunctionsIsNotTheInterpreters(t *testing.T) {
	p, _, err := recordProfile(t.Context(), t, "for i = 1..3\neval(\"1\")\npause(20)\nend\n", Options{})
	if err != nil || len(p.Advice) > 0 {
		t.Errorf("got %v and %+v", err, p.Advice)
	}
}

func TestEachCallOfALibraryKernelHasItsOwnLine(t *testing.T) {
	p, _, err := recordProfile(t.Context(), t, "function [] = main()\nx = gaussian_filter(rand(300, 300), 2)\nx = gaussian_filter(x, 2)\nprint sum(x)\nend\n", Options{Compile: CompileAlways})
	for _, line := range []int{2, 3} {
		if err != nil || !slices.ContainsFunc(p.Kernels, func(k profile.Kernel) bool { return k.Line == line && strings.HasPrefix(k.Name, "gaussian") }) {
			t.Errorf("line %d: got %v and %+v", line, err, p.Kernels)
		}
	}
}

func TestAFigureIsNotUnusedWithItsHandle(t *testing.T) {
	p, _, err := recordProfile(t.Context(), t, "function [] = main()\nhandle = imshow(rand(300, 300))\nend\n", Options{})
	if err != nil || len(p.Advice) > 0 {
		t.Errorf("got %v and %+v", err, p.Advice)
	}
}

func TestARunThatEndsEarlyHasAProfile(t *testing.T) {
	p, _, err := recordProfile(t.Context(), t, "f = x -> x + 1\nprint f(1)\nerror(\"no\")\n", Options{})
	if err == nil || p.Ending != "failed" || callsOf(p, "<lambda>") != "1/1" {
		t.Errorf("got %v and %+v", err, p)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(50*time.Millisecond, cancel).Stop()
	p, _, err = recordProfile(ctx, t, "x = 0.0\nwhile x < 5\nx = sin(x + 1)\nend\n", Options{})
	if !errors.Is(err, context.Canceled) || p.Ending != "interrupted" || !slices.ContainsFunc(p.Paths, func(path profile.Path) bool { return path.Line >= 2 && path.Time > 0 }) {
		t.Errorf("got %v and %+v", err, p)
	}
}

func TestTimelineShowsTiledKernelsOncePerRound(t *testing.T) {
	const rounds, kernels = 10, 2
	p, _, err := recordProfile(t.Context(), t, `
function [] = __kernel__ down(y : mat, x : mat, pos : ivec2)
    y[pos] = x[pos] + x[pos + [1,0]]
end
function [] = __kernel__ up(y : mat, x : mat, pos : ivec2)
    y[pos] = x[pos] - x[pos - [1,0]]
end
a = ones(1500, 1500)
b = ones(1500, 1500)
for round = 1..10
    parallel_do(size(a), b, a, down)
    parallel_do(size(a), a, b, up)
    print a[5,5]
end
`, Options{Compile: CompileAlways})
	if err != nil {
		t.Fatal(err)
	}
	shown := map[string]bool{}
	for _, track := range p.Timeline {
		spans := 0
		for _, s := range track.Spans {
			if s.Name == "down" || s.Name == "up" {
				shown[s.Name], spans = true, spans+1
			}
		}
		if spans > rounds*kernels {
			t.Errorf("%s has %d spans for %d launches", track.Name, spans, rounds*kernels)
		}
	}
	if len(shown) != kernels {
		t.Errorf("the timeline shows only %v", shown)
	}
}
