package tools

import (
	"fmt"
	"io"
	"slices"

	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
	"github.com/blazar-lang/blazar/internal/nnet3/runner"
	"github.com/blazar-lang/blazar/internal/profile/record"
)

// Settings say where a network is to run.
type Settings struct {
	Device    string
	PreferGPU bool // for the device auto
	// FrameWork is the multiplications for a frame, and FrameBytes what goes in and comes out.
	FrameWork, FrameBytes float64

	Threads int
	Profile bool
	// ProfileFile, unless it is empty, is where the profile is saved.
	ProfileFile string
}

// Backend is a compiler for the device that Settings name.
type Backend struct {
	Compiler *compiler.Compiler
	Cursor   *record.Cursor // nil unless the run is profiled
	// NoGPU says why a GPU that was preferred is not used.
	NoGPU error
	// Close flushes the compiler, and shows the profile of a model's run, which has ended with an error or nil.
	Close func(model string, ending error, report io.Writer) error
}

// deviceOptions are the options that choose a backend.
type deviceOptions struct {
	Settings
	useGPU  string
	profile optional
}

func (o *deviceOptions) flags(useGPU string) []flag {
	o.Device, o.useGPU = "auto", useGPU
	return append([]flag{
		{"use-gpu", &o.useGPU, "yes, optional or wait: use a GPU if there is one and the model repays it; no: do not"},
		{"device", &o.Device, "auto follows --use-gpu; or cpu, gpu, cuda, opencl, reference"},
		{"threads", &o.Threads, "The most threads that compute; 0 is one for each core"},
		{"profile", &o.profile, "At the end, print the time of each node; with =FILE, also save it for blazar profile"},
	}, compilerFlags()...)
}

// withModel loads a model, and keeps a backend open while work runs. Work returns the runner that it has made, if any.
func (r *run) withModel(name string, o *deviceOptions, work func(*model.Net, runner.Options) (*runner.Runner, error)) error {
	const maxThreads, printComputations = 1024, 4
	if !slices.Contains([]string{"yes", "no", "optional", "wait"}, o.useGPU) {
		return fmt.Errorf("--use-gpu is %q: choose one of yes, no, optional, wait", o.useGPU)
	}
	if err := checkRange("threads", o.Threads, 0, maxThreads); err != nil {
		return err
	}
	o.PreferGPU, o.Profile, o.ProfileFile = o.useGPU != "no", o.profile.given, o.profile.value
	net, err := model.Load(r.files, name, true)
	if err != nil {
		return err
	}
	for _, warning := range net.Warnings {
		r.warn(warning)
	}
	o.FrameWork, o.FrameBytes = float64(net.Multiplications()), 4*float64(net.InputDim("input"))
	if output := net.Node("output"); output != nil {
		o.FrameBytes += 4 * float64(output.Dim)
	}
	backend, err := r.host.Start(o.Settings)
	if err != nil {
		return err
	}
	if backend.NoGPU != nil {
		r.warn(fmt.Sprintf("Not using the GPU: %v", backend.NoGPU))
	}
	if r.verbose > 0 {
		r.log.printf("VLOG[1]", "Running on %s", backend.Compiler.Device().Describe())
	}
	options := runner.Options{Compiler: backend.Compiler, Profile: backend.Cursor, ConsumesWeights: true}
	if r.verbose >= printComputations {
		options.Log = func(text string) { r.log.printf("LOG", "%s", text) }
	}
	used, err := work(net, options)
	r.meter.Clear()
	if closing := backend.Close(name, err, r.log); closing != nil && isOrderly(err) {
		err = closing
	}
	if used != nil && used.Timings().Total() > 0 {
		r.log.printf("LOG", "%s", timingLine(used.Timings()))
	}
	return err
}
