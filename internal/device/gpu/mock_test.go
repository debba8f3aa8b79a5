package gpu_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device/gpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/gputest"
	"github.com/blazar-lang/blazar/internal/diskcache"
	"github.com/blazar-lang/blazar/internal/source"
)

// garbling is a driver whose downloads are wrong.
type garbling struct{ driver.Driver }

func (g garbling) Download(to []byte, from driver.Memory, offset int) error {
	defer func() { to[len(to)-5]++ }()
	return g.Driver.Download(to, from, offset)
}

// counted is a mock whose figures are read as differences.
type counted struct {
	*gputest.Mock
	before map[string]int
}

// since returns how much a figure of the mock has grown since it was last asked for.
func (c counted) since(name string) int {
	growth := c.Get(name) - c.before[name]
	c.before[name] += growth
	return growth
}

func TestOnTheMock(t *testing.T) {
	const arrayBytes = 400_000
	mock := counted{gputest.NewMock(t), map[string]int{}}
	d := gputest.On(t, mock.Card(), gpu.Options{})
	t.Run("arrays stay and launches do not wait", func(t *testing.T) {
		expect(t, d, smoothing, "")
		if up, down, blocks, pending := mock.since("uploaded"), mock.since("downloaded"), mock.since("allocations"), mock.Get("pending"); up > arrayBytes || down > 0 || blocks > 4 || pending < 50 {
			t.Errorf("%d bytes went up and %d down, in %d blocks, and %d launches are pending", up, down, blocks, pending)
		}
		if expect(t, d, smoothing+`t = toc("")`, ""); mock.Get("pending") > 0 {
			t.Error("toc does not wait")
		}
		if expect(t, d, smoothing+`print sort(x)[0], sort(x)[9]`, "5151"); mock.since("downloaded") > 3*arrayBytes {
			t.Error("an array is fetched again and again")
		}
	})
	t.Run("zeros are not sent", func(t *testing.T) {
		mock.since("uploaded")
		zeros, err := array.New(array.Float32, arrayBytes/4)
		if err != nil {
			t.Fatal(err)
		}
		if increment(t, d, zeros); mock.since("uploaded") > 0 || array.Read[float32](zeros)[9] != 1 {
			t.Error("they were sent, or are wrong")
		}
		array.Write[float32](zeros)[9] = 5
		if increment(t, d, zeros); array.Read[float32](zeros)[9] != 6 {
			t.Error("a write of the host is lost")
		}
	})
	t.Run("kernels", func(t *testing.T) { runChunks(t, d) })
	t.Run("memory runs out", func(t *testing.T) {
		const many = "a = ones(100000)\nb = a + 1\nprint b[0]\nc = b + 1\nprint c[0]\nd = c + 1\nprint d[0]\ne = a + b + c + d\nprint e[0], sum(d), sum(a)"
		mock.Set("capacity", mock.Get("allocated")+3*arrayBytes)
		mock.since("launches")
		if expect(t, gputest.On(t, mock.Card(), gpu.Options{}), many, "2\n3\n4\n10400000100000"); mock.since("launches") < 5 {
			t.Error("nothing was evicted")
		}
		mock.Set("capacity", 0)
		expect(t, gputest.On(t, mock.Card(), gpu.Options{}), many, "2\n3\n4\n10400000100000")
		mock.Set("capacity", 1<<30)
	})
	t.Run("binaries are cached", func(t *testing.T) {
		cache := diskcache.New(t.TempDir()+"/cache", diskcache.DefaultLimit)
		for _, compiles := range []bool{true, false} {
			mock.since("compilations")
			if expect(t, gputest.On(t, mock.Card(), gpu.Options{Cache: cache}), heavy, "5"); mock.since("compilations") > 0 != compiles {
				t.Errorf("want compilations: %v", compiles)
			}
		}
	})
	t.Run("auto moves heavy work after a self-test", func(t *testing.T) {
		const selfTest = 2
		mock.since("launches")
		if expect(t, gputest.On(t, mock.Card(), gpu.Options{Auto: true}), heavy, "5"); mock.since("launches") < selfTest+3 {
			t.Error("the work stayed on the CPU")
		}
		wrong := gpu.NewCard(func() (driver.Driver, error) {
			d, err := gpu.First(false, mock.Find)
			return garbling{d}, err
		})
		if expect(t, gputest.On(t, wrong, gpu.Options{Auto: true}), heavy, "5"); mock.since("launches") > selfTest {
			t.Error("a GPU that failed the self-test was used")
		}
	})
	t.Run("a lost device is an error", func(t *testing.T) {
		card := gpu.NewCard(func() (driver.Driver, error) {
			d, err := gpu.First(false, mock.Find)
			return failing{d}, err
		})
		_, err := execute(t.Context(), gputest.On(t, card, gpu.Options{}), smoothing+"print x", compiler.Options{})
		if err == nil || !strings.Contains(source.Render(err), "the GPU has lost its results: it fell off the bus") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("a wait can be interrupted", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		card := gpu.NewCard(func() (driver.Driver, error) {
			d, err := gpu.First(false, mock.Find)
			return stuck{d, cancel, t.Context()}, err
		})
		const endless = "function [] = __kernel__ grow(x : vec, pos : int)\n while x[pos] < 9; x[pos] *= 2; end\nend\nparallel_do(99, ones(99), grow)"
		if _, err := execute(ctx, gputest.On(t, card, gpu.Options{}), endless, compiler.Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

// failing is a driver whose downloads fail.
type failing struct{ driver.Driver }

func (failing) Download([]byte, driver.Memory, int) error { return errors.New("it fell off the bus") }

// stuck is a driver that cancels the run when it is waited for, and then waits until the test ends.
type stuck struct {
	driver.Driver
	cancel func()
	test   context.Context
}

func (s stuck) Wait() error {
	s.cancel()
	<-s.test.Done()
	return nil
}
