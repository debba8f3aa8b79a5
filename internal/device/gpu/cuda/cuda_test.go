package cuda_test

import (
	"bytes"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/device/gpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/cuda"
	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/emit"
	"github.com/blazar-lang/blazar/internal/device/gpu/gputest"
)

var fill = emit.Source(driver.CUDA, "KERNEL(64) blazar_kernel(u8* to, i64 first) { to[BLOCK * THREADS + THREAD] = first + BLOCK; }\n")

func TestConstantsAreThoseOfTheHeader(t *testing.T) {
	if n := gputest.CheckConstants(t, "api.go", "cuda.h", "-I", gputest.CUDAHeaders(t)); n < 8 {
		t.Errorf("only %d constants were checked", n)
	}
}

func TestNVRTC(t *testing.T) {
	const future = 990
	for architecture, start := range map[int]string{90: "\x7fELF", future: "//"} {
		compiler, err := cuda.OpenCompiler(cuda.CompilerPaths(math.MaxInt), architecture)
		gputest.Need(t, err)
		code, err := compiler.Compile(fill)
		if err != nil || !bytes.HasPrefix(code, []byte(start)) || architecture == future && !bytes.HasSuffix(code, []byte{0}) {
			t.Errorf("sm_%d: got %.20q, %v", architecture, code, err)
		}
		if _, err := compiler.Compile("nonsense"); err == nil || !strings.Contains(err.Error(), "nonsense") {
			t.Errorf("got %v, want the compiler's log", err)
		}
	}
}

func TestCompilerIsNoNewerThanTheDriver(t *testing.T) {
	if paths := strings.Join(cuda.CompilerPaths(12040), " "); strings.Contains(paths, ".so.13") || !strings.Contains(paths, ".so.12") {
		t.Errorf("a driver of version 12.4 gets %s", paths)
	}
}

func TestOnTheMock(t *testing.T) {
	mock := gputest.NewMock(t)
	mock.Set("architecture", 52)
	if _, err := gpu.First(false, mock.Find); err == nil || !strings.Contains(err.Error(), "Mock, sm_52, 85.9 GB: it is older") {
		t.Errorf("an old GPU gives %v", err)
	}
	for _, architecture := range []int{90, 120} { // the second is newer than the compiler
		mock.Set("architecture", architecture)
		d, err := gpu.First(false, mock.Find)
		if err != nil {
			t.Fatal(err)
		}
		if info := d.Info(); info.Processors != 20 || info.SharedBytes != 48<<10 || info.MemoryBytes != 80<<30 || math.Round(info.Bandwidth/1e9) != 3352 {
			t.Errorf("got %+v", info)
		}
		launchFromAnyThread(t, d)
		mock.Set("capacity", 1<<20)
		if _, err := d.Allocate(1 << 32); !errors.Is(err, driver.ErrOutOfMemory) {
			t.Errorf("too much memory gives %v", err)
		}
		if err := d.Free(1); err == nil || err.Error() != "cuMemFree_v2: the mock refuses (CUDA_ERROR_OF_THE_MOCK, 1)" {
			t.Errorf("a wrong address gives %v", err)
		}
	}
}

// launchFromAnyThread makes each call from a new goroutine.
func launchFromAnyThread(t *testing.T, d driver.Driver) {
	var memory driver.Memory
	var function *driver.Function
	var elapsed func() (time.Duration, error)
	var took time.Duration
	got := make([]byte, 4)
	for _, step := range []func() error{
		func() (err error) { memory, err = d.Allocate(100); return err },
		func() (err error) { function, err = d.Build(fill); return err },
		func() error { return d.Upload(memory, 6, []byte{1, 2}) },
		func() error {
			return d.Launch(driver.Launch{Function: function, Blocks: 3, Threads: 2, Args: []uint64{uint64(memory), 40}})
		},
		func() error { return d.Download(got, memory, 3) },
		func() (err error) {
			elapsed, err = d.Time(driver.Launch{Function: function, Blocks: 1, Threads: 1, Args: []uint64{uint64(memory), 0}})
			return errors.Join(err, d.Wait())
		},
		func() (err error) { took, err = elapsed(); return err },
		func() error { return d.Free(memory) },
	} {
		var group sync.WaitGroup
		var err error
		group.Go(func() { err = step() })
		if group.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	if want := []byte{41, 42, 42, 1}; !bytes.Equal(got, want) || function.Threads != 64 || took != time.Millisecond {
		t.Errorf("got %v, blocks of %d and %v, want %v, 64 and 1ms", got, function.Threads, took, want)
	}
}
