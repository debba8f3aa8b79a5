// Package gpu is the device that runs parallel loops on a GPU, and everything else on the CPU device.
//
// It puts an exit in front of each outermost parallel loop of the entry function. The exit launches the loop's kernel
// (see package mapping) or declines, and the CPU then runs the loop as ever. Further exits fetch arrays before host
// code touches them. An array keeps its copy on the GPU until the host writes it, its memory is needed, or it dies.
//
// Launches do not wait. A run waits for those that may fail before it calls a service, reads their results or ends.
//
// Each array on the GPU also has its place in host memory, which takes no pages until it is fetched. Compiled kernels
// stay loaded until the process ends.
package gpu

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/mapping"
	"github.com/blazar-lang/blazar/internal/device/plain"
	"github.com/blazar-lang/blazar/internal/diskcache"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/kernel"
	"github.com/blazar-lang/blazar/internal/opt"
	"github.com/blazar-lang/blazar/internal/source"
)

// Options configure a Device.
type Options struct {
	// Name is what --device calls it.
	Name string
	// Auto leaves a launch to the CPU unless the GPU repays the transfers, and opens the card only then.
	Auto bool
	// Cache, if set, keeps binaries and the verdict of the self-test.
	Cache *diskcache.Cache
}

// Device is a card with the processor that drives it.
type Device struct {
	Options
	host *cpu.Device
	card *Card
}

// New returns a device, given what cpu.New returned. It does not open the card.
func New(host device.Device, card *Card, options Options) *Device {
	return &Device{options, host.(*cpu.Device), card}
}

// Name implements device.Device.
func (d *Device) Name() string { return d.Options.Name }

// Declined implements device.Choosy. A row with an array of its own cannot be spread over threads.
func (d *Device) Declined() []string { return []string{opt.PassSeparate} }

// Describe implements device.Device.
func (d *Device) Describe() string {
	if d.Auto {
		return d.host.Describe() + ", and a GPU where that pays"
	}
	info, err := d.card.Open()
	if err != nil {
		return err.Error()
	}
	return info.Description
}

// Machine implements device.Device.
func (d *Device) Machine() kernel.Machine {
	m := d.host.Machine()
	if m.Blocks, m.Prefetches = true, false; d.Auto {
		m.BlocksFrom = leastProduct
	}
	return m
}

// Wait implements device.Asynchronous.
func (d *Device) Wait(ctx context.Context) error { return d.card.wait(ctx, nil) }

// The optional parts of offloading.
const (
	partInterior = "interior"
	partPrivate  = "copies"
)

// Switches returns the names of the device's own optional passes.
func Switches() []string { return []string{partInterior, partPrivate} }

// Compile implements device.Device.
func (d *Device) Compile(m *ir.Module, options device.Options) (device.Executable, error) {
	e := &executable{device: d}
	e.isProfiled = options.Profile
	o := &offloader{image: &e.image, auto: d.Auto}
	remarks, err := opt.Run(m, []opt.Pass{{Name: "offload", Run: o.offload, Required: true}}, opt.Options(options))
	if err != nil {
		return nil, err
	}
	if e.host, err = d.host.Compile(m, options); err != nil {
		return nil, err
	}
	e.remarks = slices.Concat(remarks, e.host.Remarks())
	return e, nil
}

// image is what a compiled module has beside its host code. It is plain data.
type image struct {
	// hasExits says that the entry function has been prepared. It then takes copiesExist as one more argument.
	hasExits bool
	// isProfiled says that the exit of a launch also takes its bytes and flops.
	isProfiled bool
	// launches has the kernel of each exit from firstLaunch on.
	launches []launchSite
}

type launchSite struct {
	kernel *mapping.Kernel
	site   *source.Site
}

type executable struct {
	image
	device  *Device
	host    device.Executable
	remarks []ir.Remark
}

func (e *executable) Remarks() []ir.Remark { return e.remarks }

func (e *executable) Assembly() string {
	return strings.Join(append(Kernels(e), e.host.Assembly()), "\n")
}

// Kernels returns the texts, for emit.Source, of all the kernels that an executable of this device may launch.
func Kernels(e device.Executable) (texts []string) {
	for _, launch := range e.(*executable).launches {
		for _, variant := range launch.kernel.Variants {
			texts = append(texts, variant.Text)
		}
	}
	return texts
}

// Identity implements device.Persistent. Nothing about the card shapes the code.
func (d *Device) Identity() string { return fmt.Sprint(d.Auto, " ", d.host.Identity()) }

type saved struct {
	image
	host []byte
}

// Save implements device.Persistent. Binaries are kept apart, since they are compiled when they are first launched.
func (d *Device) Save(code device.Executable, places *source.Places) ([]byte, error) {
	e := code.(*executable)
	host, err := d.host.Save(e.host, places)
	if err != nil {
		return nil, err
	}
	return plain.Format{Places: places}.Encode(&saved{e.image, host})
}

// Load implements device.Persistent.
func (d *Device) Load(data []byte, places *source.Places) (device.Executable, error) {
	var s saved
	if err := (plain.Format{Places: places}).Decode(data, &s); err != nil {
		return nil, err
	}
	host, err := d.host.Load(s.host, places)
	if err != nil {
		return nil, err
	}
	return &executable{image: s.image, device: d, host: host}, nil
}

// Host returns the device that drives the card.
func (d *Device) Host() device.Device { return d.host }
