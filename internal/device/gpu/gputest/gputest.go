// Package gputest gives tests a GPU device whose every kernel must also compile for sm_90 with NVRTC.
//
// By default it takes the first OpenCL device, and skips what is not installed. If BLAZAR_TEST_GPU is opencl or cuda, it
// takes that, and a missing device or NVRTC is a failure.
package gputest

import (
	"cmp"
	"math"
	"os"
	"sync"
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/gpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/cuda"
	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/dynlib"
	"github.com/blazar-lang/blazar/internal/device/gpu/emit"
	"github.com/blazar-lang/blazar/internal/device/gpu/opencl"
	"github.com/blazar-lang/blazar/internal/ir"
)

// Variable names the environment variable that chooses the device.
const Variable = "BLAZAR_TEST_GPU"

// Need skips a test, or fails it, for want of something that should be installed.
func Need(t testing.TB, err error) {
	t.Helper()
	if err != nil && os.Getenv(Variable) != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

// Open opens the chosen device anew.
func Open() (driver.Driver, error) {
	if os.Getenv(Variable) == "cuda" {
		return gpu.First(false, cuda.Find)
	}
	return gpu.First(true, opencl.Find)
}

var card = gpu.NewCard(Open)

// Device returns the device on a card that all tests share.
func Device(t testing.TB) *Checked { return On(t, card, gpu.Options{}) }

// On returns a device on a card, beside a CPU device that forks for the smallest loops.
func On(t testing.TB, card *gpu.Card, options gpu.Options) *Checked {
	t.Helper()
	host, err := cpu.New(cpu.Options{Threads: 2, Eager: true})
	if err != nil || !dynlib.Available {
		t.Skip("this build or processor cannot drive a GPU")
	}
	if !options.Auto {
		_, err = card.Open()
		Need(t, err)
	}
	options.Name = cmp.Or(os.Getenv(Variable), "opencl")
	return &Checked{gpu.New(host, card, options)}
}

// Checked is a device that hands each kernel to NVRTC too.
type Checked struct{ *gpu.Device }

var (
	nvrtc    = sync.OnceValues(func() (*cuda.Compiler, error) { return cuda.OpenCompiler(cuda.CompilerPaths(math.MaxInt), 90) })
	compiled sync.Map // the texts that it has seen
)

// Compile implements device.Device.
func (c *Checked) Compile(m *ir.Module, options device.Options) (device.Executable, error) {
	e, err := c.Device.Compile(m, options)
	if err != nil {
		return nil, err
	}
	compiler, err := nvrtc()
	if err != nil && os.Getenv(Variable) != "" {
		return nil, err
	} else if err != nil {
		return e, nil
	}
	for _, text := range gpu.Kernels(e) {
		if _, seen := compiled.LoadOrStore(text, true); seen {
			continue
		}
		if _, err := compiler.Compile(emit.Source(driver.CUDA, text)); err != nil {
			return nil, err
		}
	}
	return e, nil
}
