package blazar

import (
	"cmp"
	"fmt"
	"io"
	"sync"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/compiler"
	"github.com/blazar-lang/blazar/internal/debug"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/profile/record"
	"github.com/blazar-lang/blazar/internal/progress"
	"github.com/blazar-lang/blazar/internal/quasar/builtin"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/region"
	"github.com/blazar-lang/blazar/internal/source"
)

// engine is what the interpreters of one run, instance or session have in common.
type engine struct {
	options  Options
	compiler *compiler.Compiler // nil if nothing is compiled
	policy   region.Policy
	meter    *progress.Meter
	library  builtin.Options
	findings findings
	recorder *record.Recorder // nil unless it is profiled
	debugger *debug.Debugger  // or nil
	// outlivesErrors is set for a session or an instance, whose arrays can be read after an error.
	outlivesErrors bool

	stdout, stderr io.Writer
	interpreters   uint64
	accelerators   []*region.Accelerator
}

var policies = map[Compile]region.Policy{CompileAuto: region.WhenWorthwhile, CompileAlways: region.Always}

func newEngine(options Options) (*engine, error) {
	policy, compiles := policies[options.Compile]
	if !compiles {
		return engineWith(options, nil, policy), nil
	}
	if options.Device == nil {
		options.Device, _ = OpenDevice("auto", DeviceOptions{}) // which always finds one
	}
	c, err := options.compiler(compiler.Options{})
	if err != nil {
		return nil, err
	}
	return engineWith(options, c, policy), nil
}

func engineWith(options Options, c *compiler.Compiler, policy region.Policy) *engine {
	meter, writing := progress.Open(options.Stderr), &sync.Mutex{}
	var recorder *record.Recorder
	if options.Profile != nil {
		recorder = record.Start()
	}
	return &engine{
		recorder: recorder,
		options:  options, compiler: c, policy: policy, meter: meter, library: builtin.Options{Figures: options.Figures},
		stdout: lockedWriter{writing, meter.Guard(cmp.Or(options.Stdout, io.Discard))},
		stderr: lockedWriter{writing, meter.Guard(cmp.Or(options.Stderr, io.Discard))},
	}
}

// newInterpreter returns one more interpreter. Each draws its own random numbers, and names its own figures.
func (e *engine) newInterpreter(dir string) *interp.Session {
	e.library.Seed = e.interpreters
	options := interp.Options{
		Scalar: array.Float32, Stdout: e.stdout, Stderr: e.stderr, State: map[any]any{builtin.OptionsKey{}: e.library},
	}
	options.State[builtin.SpeechKey{}] = speech{e.options.Device, e.stdout, e.stderr}
	if e.options.Double {
		options.Scalar = array.Float64
	}
	if e.options.Check {
		options.Check = func(d *source.Diagnostic) { e.findings.show(e.stderr, d) }
	}
	if e.recorder != nil {
		options.Cursor = e.recorder.NewCursor()
	}
	options.State[builtin.MarkovLogicKey{}] = e.markovLogic(options.Cursor)
	if e.debugger != nil {
		options.Debugger = e.debugger
	}
	if e.compiler != nil {
		if e.options.Device != nil {
			options.State[builtin.KernelsKey{}] = e.options.Device.kernels
		}
		if target, ok := e.compiler.Device().(device.Asynchronous); ok {
			options.State[builtin.WaitKey{}] = target.Wait
		}
		accelerator := region.New(e.compiler, e.policy)
		accelerator.ArraysSurvive, accelerator.KeepsRemarks = e.outlivesErrors, e.options.Remarks != nil
		if accelerator.Profile(options.Cursor); e.debugger != nil {
			accelerator.Debugger = e.debugger
			e.debugger.OnBreakpoints(accelerator.Reconsider)
		}
		options.Accelerator, e.accelerators = accelerator, append(e.accelerators, accelerator)
	}
	session := interp.NewSession(dir, options)
	if e.interpreters++; e.interpreters > 1 {
		builtin.GalleryOf(session.Thread()).Prefix = fmt.Sprintf("parallel-%d-", e.interpreters)
	}
	return session
}

// close is called once all interpreters have ended. The name is the program's, and the error what has ended it, if any.
func (e *engine) close(name string, ending error) {
	if e.recorder != nil {
		defer e.finishProfile(name, ending)
	}
	if e.meter.Close(); e.compiler == nil {
		return
	}
	if e.options.Remarks != nil && len(e.accelerators) > 0 {
		*e.options.Remarks = remarksOf(e.accelerators[0])
	}
	if e.compiler.Flush(); e.options.Timings != nil {
		*e.options.Timings = e.compiler.Timings()
		for _, accelerator := range e.accelerators {
			e.options.Timings.Hits += accelerator.Reentries()
		}
	}
}

// lockedWriter lets concurrent calls print to one writer.
type lockedWriter struct {
	mutex *sync.Mutex
	out   io.Writer
}

func (w lockedWriter) Write(text []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.out.Write(text)
}
