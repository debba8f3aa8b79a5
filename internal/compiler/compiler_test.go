package compiler

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/diskcache"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
	"github.com/blazar-lang/blazar/internal/stage"
)

// adding requests a function that adds n to its argument, and fails in a callee if that is negative. The text
// stands below so many empty lines.
func adding(n, emptyLines int) Request {
	return Request{Build: func() (*ir.Module, any, error) {
		m, err := ir.Parse("add.ir", strings.Repeat("\n", emptyLines)+fmt.Sprintf(`func @main(%%x:i32) -> i32 {
  %%y:i32 = call @add %%x
  yield %%y
}
func @add(%%x:i32) -> i32 {
  %%fine = le 0, %%x
  check ["negative: "] %%fine, %%x
  %%y = add %%x, %d
  yield %%y
}`, n))
		return m, n, err
	}}
}

func call(t *testing.T, c *Computation, x int32) (int, error) {
	results, err := c.Executable.Run(t.Context(), &device.Call{Args: []device.Value{{Bits: ir.Bits(x)}}})
	if err != nil {
		return 0, err
	}
	return int(results[0].Bits), nil
}

// expectSum compiles a request that adding has made, and tries it.
func expectSum(t *testing.T, c *Compiler, request Request, n int) {
	t.Helper()
	computation, err := c.Compile(request)
	if err != nil {
		t.Error(err)
	} else if got, err := call(t, computation, 100); got != 100+n || err != nil || computation.Calling != n {
		t.Errorf("adding %d gives %d, %v, and is called as %v", n, got, err, computation.Calling)
	}
}

func expectCounts(t *testing.T, c *Compiler, hits, diskHits, misses int) {
	t.Helper()
	if got := c.Timings(); got.Hits != hits || got.DiskHits != diskHits || got.Misses != misses {
		t.Errorf("got %v, want %d hits (%d from disk), %d misses", got, hits, diskHits, misses)
	}
}

func TestLeastRecentlyUsedIsForgotten(t *testing.T) {
	c := New(reference.New(), Options{Capacity: 2})
	for _, n := range []int{1, 2, 1, 3, 1} {
		expectSum(t, c, adding(n, 0), n)
	}
	expectCounts(t, c, 2, 0, 3)
	expectSum(t, c, adding(2, 0), 2)
	expectCounts(t, c, 2, 0, 4)
}

func TestSimultaneousMissesCompileOnce(t *testing.T) {
	const users = 16
	for key, wantBuilds := range map[string]int32{"": users, "named": 1} {
		c := New(reference.New(), Options{})
		var builds atomic.Int32
		var arrived, done sync.WaitGroup
		arrived.Add(users)
		for range users {
			done.Go(func() {
				arrived.Done()
				expectSum(t, c, Request{key, func() (*ir.Module, any, error) {
					arrived.Wait()
					builds.Add(1)
					return adding(1, 0).Build()
				}}, 1)
			})
		}
		done.Wait()
		if expectCounts(t, c, users-1, 0, 1); builds.Load() != wantBuilds {
			t.Errorf("the key %q was built %d times", key, builds.Load())
		}
	}
}

func TestConcurrentUseBeyondCapacity(t *testing.T) {
	c := New(reference.New(), Options{Capacity: 3})
	var users sync.WaitGroup
	for user := range 8 {
		users.Go(func() {
			for i := range 50 {
				expectSum(t, c, adding(i*user%7, user%2), i*user%7)
			}
		})
	}
	users.Wait()
	if got := c.Timings(); got.Hits+got.Misses != 8*50 || c.code.answers.Len() > 3 {
		t.Errorf("%v, with %d kept", got, c.code.answers.Len())
	}
}

func expectFailureAt(t *testing.T, c *Compiler, emptyLines int) {
	t.Helper()
	computation, err := c.Compile(adding(1, emptyLines))
	if err != nil {
		t.Fatal(err)
	}
	_, err = call(t, computation, -5)
	failure, ok := errors.AsType[*device.Failure](err)
	if !ok {
		t.Fatalf("got %v, want a failure", err)
	}
	text := source.Render(source.ErrorAt(failure.Site, failure.Message))
	for _, want := range []string{"negative: -5", fmt.Sprintf("add.ir:%d:", 7+emptyLines), fmt.Sprintf("add.ir:%d:", 2+emptyLines)} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from\n%s", want, text)
		}
	}
}

func TestCodeServesAnotherPlace(t *testing.T) {
	c := New(reference.New(), Options{})
	expectFailureAt(t, c, 0)
	expectFailureAt(t, c, 20)
	expectCounts(t, c, 1, 0, 1)
}

// disguised is a device that claims to be another processor.
type disguised struct{ device.Persistent }

func (disguised) Identity() string { return "another" }

func TestDisk(t *testing.T) {
	native, err := cpu.New(cpu.Options{})
	if err != nil {
		t.Skip(err)
	}
	cache := diskcache.New(filepath.Join(t.TempDir(), "cache"), diskcache.DefaultLimit)
	without := func(passes ...string) Options { return Options{Options: device.Options{Disabled: passes}} }
	for i, run := range []struct {
		on      device.Device
		options Options
		hits    int
	}{
		{native, Options{}, 0},
		{native, Options{}, 1},
		{native, without("fma", "hoist"), 0},
		{native, without("hoist", "fma", "fma"), 1},
		{native, Options{Observe: func(device.Executable, string) {}}, 0},
		{disguised{native.(device.Persistent)}, Options{}, 0},
		{reference.New(), Options{}, 0},
	} {
		run.options.Disk = cache
		c := New(run.on, run.options)
		expectFailureAt(t, c, 10*i)
		c.Flush()
		expectCounts(t, c, run.hits, run.hits, 1-run.hits)
	}
}

func TestEveryStageIsTimed(t *testing.T) {
	c := New(reference.New(), Options{})
	expectSum(t, c, adding(1, 0), 1)
	for s, d := range c.Timings().Times {
		if (d > 0) == (stage.Stage(s) == stage.IO) {
			t.Errorf("%s took %v", stage.Stage(s), d)
		}
	}
}

// panicking is a device with a bug.
type panicking struct{ device.Device }

func (panicking) Compile(*ir.Module, device.Options) (device.Executable, error) { panic("a bug") }

func TestErrors(t *testing.T) {
	for want, build := range map[string]func() (*ir.Module, any, error){
		"the user's mistake": func() (*ir.Module, any, error) { return nil, nil, errors.New("the user's mistake") },
		"internal compiler error in the front end: a bug (compiler_test.go:":       func() (*ir.Module, any, error) { panic("a bug") },
		"internal compiler error in the front end's code: the module has no entry": func() (*ir.Module, any, error) { return &ir.Module{}, nil, nil },
		"internal compiler error on the reference device: a bug":                   adding(1, 0).Build,
	} {
		c := New(panicking{reference.New()}, Options{})
		if _, err := c.Compile(Request{"key", build}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if c.requests.answers.Len()+c.code.answers.Len() > 0 {
			t.Errorf("%s is remembered", want)
		}
	}
}
