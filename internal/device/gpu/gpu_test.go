package gpu_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/gpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/gputest"
	"github.com/blazar-lang/blazar/internal/diskcache"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/qtest"
	"github.com/blazar-lang/blazar/internal/quasar/region"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/source"
)

func runChunks(t *testing.T, d device.Device) {
	qtest.Run(t, "testdata/*.q", func(_ *testing.T, options *interp.Options) {
		options.Accelerator = region.New(compiler.New(d, compiler.Options{}), region.Always)
	})
}

func TestKernels(t *testing.T) { runChunks(t, gputest.Device(t)) }

func TestKernelsMeanTheSameInterpreted(t *testing.T) { qtest.Run(t, "testdata/kernels.q", nil) }

func TestSelfTest(t *testing.T) {
	if err := gputest.On(t, gpu.NewCard(gputest.Open), gpu.Options{}).SelfTest(); err != nil {
		t.Error(err)
	}
}

// execute returns what a program prints.
func execute(ctx context.Context, d *gputest.Checked, text string, options compiler.Options) (string, error) {
	module, diagnostics := resolve.Program(source.NewFile("test.q", text), resolve.Options{Library: interp.Library{}})
	if err := diagnostics.Err(); err != nil {
		return "", err
	}
	var output strings.Builder
	c := compiler.New(d, options)
	defer c.Flush()
	err := interp.Run(ctx, module, nil, interp.Options{
		Scalar: array.Float32, Stdout: &output, Stderr: io.Discard, Accelerator: region.New(c, region.Always), State: map[any]any{builtin.WaitKey{}: d.Wait},
	})
	return strings.TrimSpace(output.String()), err
}

func expect(t *testing.T, d *gputest.Checked, text, want string) {
	t.Helper()
	if got, err := execute(t.Context(), d, text, compiler.Options{}); got != want || err != nil {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

// increment adds one to each element of a vector.
func increment(t *testing.T, d device.Device, x *array.Array) {
	t.Helper()
	m := &ir.Module{}
	b := ir.NewBuilder(m.NewFunc("increment"))
	view := b.View(b.Param(ir.BufferOf(array.Float32)), b.Int(x.Len()))
	b.Each(view.Extents()[0], ir.Parallel, func(i *ir.Value) {
		place := b.At(view, ir.Inside, i)
		b.Store(place, b.Add(b.Load(place), b.Float(ir.F32, 1)))
	})
	b.Finish()
	code, err := pipeline(d)(m)
	if err == nil {
		_, err = code.Run(t.Context(), &device.Call{Args: []device.Value{{Storage: x.Storage()}}})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestArraysPassBetweenCards(t *testing.T) {
	x, err := array.New(array.Float32, 100_001)
	if err != nil {
		t.Fatal(err)
	}
	first, second := gputest.Device(t), gputest.On(t, gpu.NewCard(gputest.Open), gpu.Options{})
	for _, d := range []device.Device{first, second, first} {
		increment(t, d, x)
	}
	if got := array.Read[float32](x); got[0] != 3 || got[100_000] != 3 {
		t.Errorf("got %v and %v, want 3", got[0], got[100_000])
	}
}

// smoothing launches 50 times on arrays of 400 kB.
const smoothing = `
function [] = __kernel__ smooth(y : vec, x : vec'circular, pos : int)
    y[pos] = max(x[pos - 1], x[pos]) + 1
end
x = ones(100000)
for k = 1..50
    y = zeros(size(x))
    parallel_do(numel(x), y, x, smooth)
    x = y
end
`

func TestCachedCodeRunsTheSame(t *testing.T) {
	cache := diskcache.New(t.TempDir()+"/cache", diskcache.DefaultLimit)
	for range 2 {
		d := gputest.On(t, gpu.NewCard(gputest.Open), gpu.Options{Cache: cache})
		got, err := execute(t.Context(), d, "x = ones(5000)\nprint sum(x)\nfor i = 0..5000; x[i] = 2; end", compiler.Options{Disk: cache})
		if got != "5000" || err == nil || !strings.Contains(source.Render(err), "test.q:3") {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestRunsShareACard(t *testing.T) {
	d := gputest.Device(t)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { expect(t, d, smoothing+"print max(x), x[7]", "5151") })
	}
	group.Wait()
}

func TestRemarksSayWhatStaysOnTheCPU(t *testing.T) {
	var remarks string
	observe := func(e device.Executable, _ string) {
		for _, remark := range e.Remarks() {
			remarks += remark.Text + "\n"
		}
	}
	const text = "function y = __device__ f(n : int)\n y = n < 2 ? n : f(n - 1) + f(n - 2)\nend\nx = ones(99)\nparallel_do(99, __kernel__ (pos : int) -> x[pos] = f(mod(pos, 9)))"
	if _, err := execute(t.Context(), gputest.Device(t), text, compiler.Options{Observe: observe}); err != nil || !strings.Contains(remarks, "not on the GPU: `f` calls itself") {
		t.Errorf("got %v and\n%s", err, remarks)
	}
}

func TestAutoTouchesNoDriverForSmallWork(t *testing.T) {
	card := gpu.NewCard(func() (driver.Driver, error) {
		t.Error("the driver was opened")
		return nil, errors.New("there is none")
	})
	expect(t, gputest.On(t, card, gpu.Options{Auto: true}), strings.NewReplacer("100000", "64", "50", "100000").Replace(smoothing)+"print x[7]", "100001")
}

// heavy has the work of a tenth of a second on two cores in each round, of which only a little is ever done.
const heavy = `
function [] = __kernel__ heavy(x : vec, n : int, pos : int)
    if x[pos] < 0
        for k = 1..n; x[pos] = sin(x[pos]); end
    endif
    x[pos] += 1
end
x = zeros(20000)
for round = 1..5
    parallel_do(numel(x), x, 5000, heavy)
end
print x[9]
`

func TestAutoDoesWithoutAnUnusableGPU(t *testing.T) {
	opened := false
	card := gpu.NewCard(func() (driver.Driver, error) { opened = true; return nil, errors.New("there is none") })
	if expect(t, gputest.On(t, card, gpu.Options{Auto: true}), heavy, "5"); !opened {
		t.Error("the driver was not tried")
	}
}
