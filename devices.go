package blazar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/gpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/cuda"
	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/opencl"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/diskcache"
	"github.com/blazar-lang/blazar/internal/linalg"
)

// Device is something that runs compiled code. Runs may share one, also concurrently.
type Device struct {
	device device.Device
	cache  *Cache
	// kernels is nil for the reference device.
	kernels *linalg.Kernels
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

// cards has the GPU behind each name. All devices of the process share them, and none is opened before it is needed.
var cards = sync.OnceValue(func() map[string]*gpu.Card {
	first := func(anyKind bool, finders ...gpu.Finder) *gpu.Card {
		return gpu.NewCard(func() (driver.Driver, error) { return gpu.First(anyKind, finders...) })
	}
	return map[string]*gpu.Card{"gpu": first(false, cuda.Find, opencl.Find), "cuda": first(false, cuda.Find), "opencl": first(true, opencl.Find)}
})

// OpenDevice returns the device with a name, or says why it is not available.
//
// The name auto means the cpu, helped by a GPU where that pays, or the reference device on a processor that Blazar
// generates no code for. The name gpu means the first GPU of cuda, or else of opencl.
func OpenDevice(name string, options DeviceOptions) (*Device, error) {
	if !slices.Contains(DeviceNames(), name) {
		return nil, fmt.Errorf("unknown device %q: choose from %s", name, strings.Join(DeviceNames(), ", "))
	}
	if name == "reference" {
		return &Device{device: reference.New()}, nil
	}
	host, err := options.openCPU()
	switch {
	case err != nil && name == "auto" && options.ISA == "":
		return &Device{device: reference.New()}, nil
	case err != nil:
		return nil, fmt.Errorf("the cpu device is not available: %w", err)
	case name == "cpu", name == "auto" && !gpu.MayExist():
		return options.newDevice(host, host), nil
	case name == "auto":
		return options.newDevice(options.onCard(host, cards()["gpu"], name), host), nil
	}
	if _, err := cards()[name].Open(); err != nil {
		return nil, fmt.Errorf("the %s device is not available: %w", name, err)
	}
	return options.newDevice(options.onCard(host, cards()[name], name), host), nil
}

// newDevice returns a device whose factorisations run on a processor, which is the device itself or its host.
func (o DeviceOptions) newDevice(d, processor device.Device) *Device {
	var disk *diskcache.Cache
	if o.Cache != nil {
		disk = o.Cache.disk
	}
	return &Device{device: d, cache: o.Cache, kernels: linalg.NewKernels(processor.(device.Host), disk)}
}

func (o DeviceOptions) openCPU() (device.Device, error) {
	own := cpu.Options{Threads: o.Threads, ISA: o.ISA}
	if o.Cache != nil {
		own.SelfTest = o.Cache.selfTest
	}
	return cpu.New(own)
}

func (o DeviceOptions) onCard(host device.Device, card *gpu.Card, name string) *gpu.Device {
	own := gpu.Options{Name: name, Auto: name == "auto"}
	if o.Cache != nil {
		own.Cache = o.Cache.disk
	}
	return gpu.New(host, card, own)
}

// DeviceStatus is something that ListDevices has looked for.
type DeviceStatus struct {
	// Name is what OpenDevice calls its kind, of which it takes the first usable GPU, or else the first usable device.
	Name string
	// Description is empty if nothing was found.
	Description string
	// Problem says why it is unusable.
	Problem error
	// Auto says that the name auto uses it.
	Auto bool
}

// ListDevices loads every driver, and runs a short test on each of their devices.
func ListDevices(options DeviceOptions) []DeviceStatus {
	portable := DeviceStatus{Name: "reference", Description: reference.New().Describe()}
	host, err := options.openCPU()
	if err != nil {
		portable.Auto = options.ISA == ""
		return []DeviceStatus{{Name: "cpu", Problem: err}, portable}
	}
	list, isFirst := []DeviceStatus{{Name: "cpu", Description: host.Describe(), Auto: true}}, gpu.MayExist()
	for _, kind := range []struct {
		name string
		find gpu.Finder
	}{{"cuda", cuda.Find}, {"opencl", opencl.Find}} {
		found, err := kind.find()
		if len(found) == 0 {
			list = append(list, DeviceStatus{Name: kind.name, Problem: cmp.Or(err, gpu.ErrNoDevice)})
		}
		for _, f := range found {
			card := gpu.NewCard(f.Open)
			status := DeviceStatus{Name: kind.name, Description: f.Description, Problem: options.onCard(host, card, kind.name).SelfTest()}
			if _, err := card.Open(); err == nil && f.IsGPU && isFirst {
				status.Auto, isFirst = status.Problem == nil, false
			}
			list = append(list, status)
		}
	}
	return append(list, portable)
}
