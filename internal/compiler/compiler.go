// Package compiler is the entry point for every front end: it turns a request into something that runs, and
// remembers the answer. It follows Kaldi's CachingOptimizingCompiler.
//
// Code is addressed by the digest of the IR that the front end builds, in memory and then on disk. Whatever
// matters to the code, an imported function too, therefore changes the address by construction. What does not
// matter is not in the IR: a front end passes large extents as arguments, which is the shortcut for sizes, and
// the digest leaves out where the source stands, so that code serves any place that says the same.
package compiler

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/diskcache"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
	"github.com/blazar-lang/blazar/internal/source"
	"github.com/blazar-lang/blazar/internal/stage"
)

// DefaultCapacity is the number of computations that a Compiler keeps unless told otherwise.
const DefaultCapacity = 1024

// Options configure a Compiler.
type Options struct {
	device.Options
	// Capacity bounds the cache in memory; 0 means DefaultCapacity.
	Capacity int
	// Disk, if set, keeps the code of a device.Persistent between runs.
	Disk *diskcache.Cache
	// Remarks gives every computation its remarks. No code is then taken from disk or from another place in the source.
	Remarks bool
	// Observe, if set, sees each executable as it is compiled, with the text of its optimised IR. No code is then
	// taken from disk or from another place in the source, so every computation has its remarks and assembly.
	Observe func(e device.Executable, optimised string)
}

// keepsPlaces reports whether code must be compiled for the very place that it runs at.
func (o Options) keepsPlaces() bool { return o.Remarks || o.Observe != nil || o.Profile }

// Request names code and all that it is specialised on.
type Request struct {
	// Key, unless empty, saves building the same request again. It is equal for two requests only if Build
	// would give the same result.
	Key string
	// Build makes the module, and whatever the front end needs to call it.
	Build func() (m *ir.Module, calling any, err error)
}

// Computation is a compiled request. It never changes.
type Computation struct {
	Executable device.Executable
	// Calling is what Build returned beside the module.
	Calling any
	// Remarks are the decisions of the passes and of the device. Code from disk or from another place has none.
	Remarks []ir.Remark
}

// Compiler compiles for one device. It is safe for concurrent use, and simultaneous misses compile once.
type Compiler struct {
	device   device.Device
	options  Options
	requests *memo[*Computation] // by key
	code     *memo[*code]        // by digest
	disk     *disk               // nil if there is none

	mutex   sync.Mutex
	timings Timings
}

// New returns a compiler whose cache in memory is empty.
func New(target device.Device, options Options) *Compiler {
	if options.Capacity <= 0 {
		options.Capacity = DefaultCapacity
	}
	c := &Compiler{
		device: target, options: options,
		requests: newMemo[*Computation](options.Capacity), code: newMemo[*code](options.Capacity),
	}
	if persistent, ok := target.(device.Persistent); ok && options.Disk != nil && !options.keepsPlaces() {
		c.disk = newDisk(options.Disk, persistent, options.Disabled)
	}
	return c
}

// Device returns the device that the compiler generates code for.
func (c *Compiler) Device() device.Device { return c.device }

// job is one call of Compile.
type job struct {
	*Compiler
	clock  *stage.Clock
	counts Timings
}

// Compile returns the computation for a request. An error of Build is returned as it is; any other, and any
// panic, is an internal compiler error. Neither is remembered.
func (c *Compiler) Compile(request Request) (computation *Computation, err error) {
	j := &job{Compiler: c, clock: stage.Start(stage.Misc)}
	if request.Key == "" {
		computation, err = j.build(request)
	} else {
		computation, err = c.requests.get(request.Key, func() (*Computation, error) { return j.build(request) })
	}
	if err == nil && j.counts.Misses == 0 {
		j.counts.Hits++
	}
	j.counts.Times = j.clock.Times()
	c.record(j.counts)
	return computation, err
}

func internalError(where string, err error) error {
	return fmt.Errorf("internal compiler error%s: %w", where, err)
}

func (j *job) build(request Request) (*Computation, error) {
	var module *ir.Module
	var calling any
	j.clock.Enter(stage.Build)
	err := stage.Protect(func() (err error) {
		module, calling, err = request.Build()
		return err
	})
	if _, panicked := errors.AsType[*stage.Panic](err); panicked {
		return nil, internalError(" in the front end", err)
	} else if err != nil {
		return nil, err
	}
	j.clock.Enter(stage.Check)
	if err := stage.Protect(func() error { return ir.Check(module) }); err != nil {
		return nil, internalError(" in the front end's code", err)
	}

	j.clock.Enter(stage.Misc)
	digest, places := module.Digest()
	key := string(digest[:])
	if j.options.keepsPlaces() {
		key += fmt.Sprint(places)
	}
	found, err := j.code.get(key, func() (*code, error) { return j.obtain(module, digest, places) })
	if err != nil {
		return nil, err
	}
	j.clock.Enter(stage.Expand)
	return found.expand(places, calling), nil
}

// obtain returns code that is not in memory.
func (j *job) obtain(module *ir.Module, digest ir.Digest, places *source.Places) (*code, error) {
	if j.disk != nil {
		if executable := j.disk.load(digest, places, j.clock); executable != nil {
			j.counts.DiskHits++
			return &code{executable: executable, places: places}, nil
		}
	}
	j.counts.Misses++
	executable, remarks, err := j.compile(module)
	if err != nil {
		return nil, err
	}
	if j.disk != nil {
		j.disk.store(digest, places, executable)
	}
	return &code{executable, remarks, places}, nil
}

func (j *job) compile(module *ir.Module) (executable device.Executable, remarks []ir.Remark, err error) {
	options := j.options.Options
	options.Clock = j.clock
	if choosy, ok := j.device.(device.Choosy); ok {
		options.Disabled = slices.Concat(options.Disabled, choosy.Declined())
	}
	if remarks, err = opt.Run(module, opt.Neutral, opt.Options(options)); err != nil {
		return nil, nil, internalError("", err)
	}
	var optimised string
	if j.options.Observe != nil {
		optimised = fmt.Sprint(module)
	}
	defer j.clock.Enter(j.clock.Enter(stage.Generate))
	err = stage.Protect(func() (err error) {
		executable, err = j.device.Compile(module, options)
		return err
	})
	if err != nil {
		return nil, nil, internalError(" on the "+j.device.Name()+" device", err)
	}
	if j.options.Observe != nil {
		j.options.Observe(executable, optimised)
	}
	return executable, append(remarks, executable.Remarks()...), nil
}
