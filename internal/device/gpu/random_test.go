package gpu_test

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/gpu"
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
	d := gputest.On(t, gputest.NewMock(t).Card(), gpu.Options{})
	t.Run("any", func(t *testing.T) { irtest.Compare(t, 6, irtest.Options{}, pipeline(d)) })
	t.Run("idioms", func(t *testing.T) { irtest.Compare(t, 6, irtest.Options{Idioms: true}, pipeline(d)) })
	t.Run("barriers", func(t *testing.T) { irtest.Compare(t, 6, withBarriers, pipeline(d)) })
}
