package blazar

import (
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/reference"
)

// Device is something that runs compiled code. Runs may share one, also concurrently.
type Device struct {
	device device.Device
	cache  *Cache
}

// Name returns what OpenDevice calls the device.
func (d *Device) Name() string { return d.device.Name() }

// Describe says in one line what the device runs on.
func (d *Device) Describe() string { return d.device.Describe() }

// DeviceOptions configures a device. The zero value uses all that the machine has.
type DeviceOptions struct {
	// Threads is the most that run one loop.
	Threads int
	// ISA names an instruction set, such as avx2 or neon.
	ISA string
	// Cache, if set, keeps the device's compiled code and the verdict of its self-test between runs.
	Cache *Cache
}

// DeviceNames lists what OpenDevice knows. Not every machine or build has them all.
func DeviceNames() []string { return []string{"auto", "cpu", "gpu", "cuda", "opencl", "reference"} }

// OpenDevice returns the device with a name, or says why it is not available. The name auto means the cpu, or
// the reference device on a processor that Blazar generates no code for.
func OpenDevice(name string, options DeviceOptions) (*Device, error) {
	switch {
	case name == "auto", name == "cpu":
		own := cpu.Options{Threads: options.Threads, ISA: options.ISA}
		if options.Cache != nil {
			own.SelfTest = options.Cache.selfTest
		}
		native, err := cpu.New(own)
		if err == nil {
			return &Device{native, options.Cache}, nil
		}
		if name == "cpu" || options.ISA != "" {
			return nil, fmt.Errorf("the cpu device is not available: %w", err)
		}
		return &Device{device: reference.New()}, nil
	case name == "reference":
		return &Device{device: reference.New()}, nil
	case slices.Contains(DeviceNames(), name):
		return nil, fmt.Errorf("the %s device is not available: this build of Blazar has no GPU support", name)
	default:
		return nil, fmt.Errorf("unknown device %q: choose from %s", name, strings.Join(DeviceNames(), ", "))
	}
}
