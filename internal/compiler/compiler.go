// Package compiler is the entry point for every front end: it turns a request into something that
// runs, and remembers the answer.
package compiler

import (
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// DefaultCapacity is the number of computations that a Compiler keeps unless told otherwise.
const DefaultCapacity = 1024

// Options configure a Compiler.
type Options struct {
	device.Options
	// Capacity bounds the cache; 0 means DefaultCapacity.
	Capacity int
	// Observe, if set, sees each computation as it is compiled, with the text of its optimised IR.
	Observe func(c *Computation, optimised string)
}

// Request names code and all that it is specialised on.
type Request struct {
	// Key is equal for two requests only if Build would give the same result.
	Key string
	// Build makes the module, and whatever the front end needs to call it. It runs on a miss.
	Build func() (m *ir.Module, calling any, err error)
}

// Computation is a compiled request. It never changes.
type Computation struct {
	Executable device.Executable
	// Calling is what Build returned beside the module.
	Calling any
	// Remarks are the decisions of the passes and of the device.
	Remarks []ir.Remark
}

// Compiler compiles for one device. It is safe for concurrent use, and simultaneous misses compile once.
type Compiler struct {
	device   device.Device
	options  Options
	cache    *lru.Cache[string, *Computation]
	inFlight singleflight.Group
}

// New returns a compiler with an empty cache.
func New(target device.Device, options Options) *Compiler {
	if options.Capacity <= 0 {
		options.Capacity = DefaultCapacity
	}
	cache, _ := lru.New[string, *Computation](options.Capacity) // fails only for a capacity below 1
	return &Compiler{device: target, options: options, cache: cache}
}

// Device returns the device that the compiler generates code for.
func (c *Compiler) Device() device.Device { return c.device }

// Compile returns the computation for a request. An error of Build is returned as it is, and not remembered.
func (c *Compiler) Compile(request Request) (*Computation, error) {
	if hit, ok := c.cache.Get(request.Key); ok {
		return hit, nil
	}
	result, err, _ := c.inFlight.Do(request.Key, func() (any, error) {
		if hit, ok := c.cache.Get(request.Key); ok {
			return hit, nil
		}
		computation, err := c.build(request)
		if err == nil {
			c.cache.Add(request.Key, computation)
		}
		return computation, err
	})
	if err != nil {
		return nil, err
	}
	return result.(*Computation), nil
}

func (c *Compiler) build(request Request) (*Computation, error) {
	module, calling, err := request.Build()
	if err != nil {
		return nil, err
	}
	remarks, err := opt.Run(module, opt.Neutral, opt.Options(c.options.Options))
	if err != nil {
		return nil, fmt.Errorf("internal compiler error: %w", err)
	}
	var optimised string
	if c.options.Observe != nil {
		optimised = fmt.Sprint(module)
	}
	executable, err := c.device.Compile(module, c.options.Options)
	if err != nil {
		return nil, fmt.Errorf("internal compiler error on the %s device: %w", c.device.Name(), err)
	}
	computation := &Computation{executable, calling, append(remarks, executable.Remarks()...)}
	if c.options.Observe != nil {
		c.options.Observe(computation, optimised)
	}
	return computation, nil
}
