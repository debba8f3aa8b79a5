package gpu_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/gpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/gputest"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
	"github.com/blazar-lang/blazar/internal/opt"
)

func pipeline(d device.Device, disabled ...string) irtest.Pipeline {
	options := device.Options{Verify: true, Disabled: append([]string{"fma"}, disabled...)}
	return func(m *ir.Module) (device.Executable, error) {
		if _, err := opt.Run(m, opt.Neutral, opt.Options(options)); err != nil {
			return nil, err
		}
		return d.Compile(m, options)
	}
}

var withBarriers = irtest.Options{With: irtest.Barriers | irtest.Checks | irtest.Atomics | irtest.Reductions, Without: irtest.Math | irtest.Pressure, Statements: 12}

// The seeds are few, since each kernel takes a C compiler a good part of a second. BLAZAR_TEST_SEEDS asks for more.

func TestAgreesWithReference(t *testing.T) {
	irtest.Compare(t, 8, irtest.Options{}, pipeline(gputest.Device(t)))
}

func TestIdiomsAgreeWithReference(t *testing.T) {
	irtest.Compare(t, 6, irtest.Options{Idioms: true}, pipeline(gputest.Device(t)))
}

func TestBarriersAgreeWithReference(t *testing.T) {
	irtest.Compare(t, 6, withBarriers, pipeline(gputest.Device(t)))
}

func TestAgreesWithReferenceWithoutOwnPasses(t *testing.T) {
	irtest.Compare(t, 2, irtest.Options{Idioms: true}, pipeline(gputest.Device(t), gpu.Switches()...))
}

func TestMockCUDAAgreesWithReference(t *testing.T) {
	mock := gputest.NewMock(t)
	d := gputest.On(t, mock.Card(), gpu.Options{})
	fickleCard := gpu.NewCard(func() (driver.Driver, error) {
		d, err := gpu.First(false, mock.Find)
		return &fickle{Driver: d, refused: map[*driver.Function]bool{}}, err
	})
	t.Run("evicting", func(t *testing.T) {
		irtest.Compare(t, 6, irtest.Options{}, pipeline(gputest.On(t, fickleCard, gpu.Options{})))
	})
	t.Run("any", func(t *testing.T) { irtest.Compare(t, 6, irtest.Options{}, pipeline(d)) })
	t.Run("idioms", func(t *testing.T) { irtest.Compare(t, 6, irtest.Options{Idioms: true}, pipeline(d)) })
	t.Run("barriers", func(t *testing.T) { irtest.Compare(t, 6, withBarriers, pipeline(d)) })
}

// fickle is a driver that has no memory for every second kernel, so that arrays are evicted and loops fall back to the CPU.
type fickle struct {
	driver.Driver
	refused map[*driver.Function]bool
}

func (f *fickle) Launch(l driver.Launch) error {
	if _, known := f.refused[l.Function]; !known {
		f.refused[l.Function] = len(f.refused)%2 == 1
	}
	if f.refused[l.Function] {
		return driver.ErrOutOfMemory
	}
	return f.Driver.Launch(l)
}

// Under auto such small programs stay on the CPU, but take its exits.
func TestAutoAgreesWithReference(t *testing.T) {
	d := gputest.On(t, gpu.NewCard(gputest.Open), gpu.Options{Auto: true})
	irtest.Compare(t, 30, irtest.Options{}, pipeline(d.Device))
}
