package blazar

import (
	"cmp"
	"context"
	"io"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/device/gpu"
	"github.com/blazar-lang/blazar/internal/nnet3/tools"
)

// KaldiTool is one of Kaldi's nnet3 programs.
type KaldiTool struct {
	// Name lacks the prefix "nnet3-".
	Name, Summary string

	tool tools.Tool
}

// KaldiTools lists compute, xvector-compute and info.
func KaldiTools() (list []KaldiTool) {
	for _, tool := range tools.All() {
		list = append(list, KaldiTool{tool.Name, tool.Summary, tool})
	}
	return list
}

// KaldiToolOptions configures a run of a tool. The zero value has no input and discards output.
type KaldiToolOptions struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Device is for the one that the arguments choose.
	Device DeviceOptions
	// Version is shown in the log.
	Version string
}

// Run takes Kaldi's command line, without the program's name, and returns Kaldi's exit status. Errors go to Stderr.
func (t KaldiTool) Run(ctx context.Context, args []string, options KaldiToolOptions) int {
	return t.tool.Run(ctx, tools.Host{
		Version: options.Version, Stdin: options.Stdin,
		Stdout: cmp.Or(options.Stdout, io.Discard), Stderr: cmp.Or(options.Stderr, io.Discard),
		Start: func(settings tools.Settings) (*tools.Backend, error) { return startBackend(settings, options.Device) },
	}, args)
}

func startBackend(settings tools.Settings, deviceOptions DeviceOptions) (*tools.Backend, error) {
	deviceOptions.Threads = cmp.Or(settings.Threads, deviceOptions.Threads)
	device, err := OpenDevice(settings.Device, deviceOptions)
	if err != nil {
		return nil, err
	}
	backend := &tools.Backend{}
	if settings.PreferGPU && device.Name() == "auto" && gpu.RepaysStream(settings.FrameWork, settings.FrameBytes, device.device.Machine().Workers) {
		if card, err := openTestedGPU(deviceOptions); err == nil {
			device = card
		} else {
			backend.NoGPU = err
		}
	}
	options := Options{Device: device.forNetworks()}
	if backend.Compiler, err = options.compiler(compiler.Options{}); err != nil {
		return nil, err
	}
	if settings.Profile { // only now, since a network's code needs no marks
		options.Profile = &Profile{}
	}
	e := engineWith(options, backend.Compiler, 0)
	if e.recorder != nil {
		backend.Cursor = e.recorder.NewCursor()
	}
	backend.Close = func(model string, ending error, report io.Writer) error {
		if e.close(model, ending); !settings.Profile {
			return nil
		}
		err := options.Profile.Summarise(report)
		if err == nil && settings.ProfileFile != "" {
			err = options.Profile.Save(settings.ProfileFile)
		}
		return err
	}
	return backend, nil
}

func openTestedGPU(options DeviceOptions) (*Device, error) {
	card, err := OpenDevice("gpu", options)
	if err != nil {
		return nil, err
	}
	return card, card.device.(*gpu.Device).SelfTest()
}

// forNetworks makes the device auto the cpu. A network's weights are laid out for one processor, so its steps cannot
// move between two.
func (d *Device) forNetworks() *Device {
	if card, ok := d.device.(*gpu.Device); ok && card.Auto {
		return &Device{device: card.Host(), cache: d.cache}
	}
	return d
}
