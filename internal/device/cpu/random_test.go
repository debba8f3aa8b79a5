package cpu

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu/vectorize"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
	"github.com/blazar-lang/blazar/internal/opt"
)

func newDevice(t testing.TB, threads int) *Device { return deviceWith(t, Options{Threads: threads}) }

func eager(t testing.TB, threads int) *Device {
	return deviceWith(t, Options{Threads: threads, Eager: true})
}

func deviceWith(t testing.TB, options Options) *Device {
	t.Helper()
	options.ISA, options.SelfTest = os.Getenv("BLAZAR_ISA"), func(string) error { return nil }
	d, err := New(options)
	if err != nil {
		t.Skip(err)
	}
	return d.(*Device)
}

func pipeline(d *Device, disabled ...string) irtest.Pipeline {
	options := device.Options{Verify: true, Disabled: append([]string{"fma"}, disabled...)}
	return func(m *ir.Module) (device.Executable, error) {
		if _, err := opt.Run(m, opt.Neutral, opt.Options(options)); err != nil {
			return nil, err
		}
		return d.Compile(m, options)
	}
}

func seeds(count int) int {
	if testing.Short() {
		return count / 5
	}
	return count
}

func TestAgreesWithReference(t *testing.T) {
	irtest.Compare(t, seeds(200), irtest.Options{}, pipeline(newDevice(t, 2)))
}

func TestAgreesWithReferenceOnThreads(t *testing.T) {
	irtest.Compare(t, seeds(120), irtest.Options{}, pipeline(eager(t, 7)))
}

func TestIdiomsAgreeWithReference(t *testing.T) {
	irtest.Compare(t, seeds(150), irtest.Options{Idioms: true}, pipeline(newDevice(t, 2)))
}

func TestIdiomsAgreeWithReferenceOnThreads(t *testing.T) {
	irtest.Compare(t, seeds(300), irtest.Options{Idioms: true}, pipeline(eager(t, 2)))
}

func TestAgreesWithReferenceWithoutEachPass(t *testing.T) {
	d := eager(t, 2)
	optional := opt.Switches(slices.Concat(opt.Neutral, d.passes(nil, nil)))
	for _, name := range optional {
		t.Run(name, func(t *testing.T) {
			irtest.Compare(t, seeds(5), irtest.Options{}, pipeline(d, name))
			irtest.Compare(t, seeds(10), irtest.Options{Idioms: true}, pipeline(d, name))
		})
	}
	t.Run("all", func(t *testing.T) {
		irtest.Compare(t, seeds(50), irtest.Options{}, pipeline(d, optional...))
	})
}

func TestCompilesForEveryInstructionSet(t *testing.T) {
	for _, isa := range instructionSets {
		d := eager(t, 2)
		d.target = func() vectorize.Target { return vectorize.Target{ISA: isa} }
		for seed := range uint64(seeds(10)) {
			if code, err := pipeline(d)(irtest.Generate(seed).Module); err != nil || !strings.Contains(code.Assembly(), "ret") {
				t.Fatalf("seed %d gives no code for %s: %v", seed, isa.Machine().Name, err)
			}
		}
	}
}
