// Package cuda drives NVIDIA's GPUs through the driver API, and compiles for them with NVRTC.
//
// It uses each device's primary context and that context's default stream, which orders copies and launches. A
// context is current for an OS thread and goroutines wander, so every call locks its thread and sets the context first.
package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/dynlib"
)

const (
	// oldestArchitecture is the first that adds doubles atomically.
	oldestArchitecture = 60
	// argumentBytes is the room for a kernel's arguments that every architecture has.
	argumentBytes = 4096
	defaultStream = 0
)

// Libraries says where NVIDIA's libraries are.
type Libraries struct {
	Driver string
	// Compilers lists where NVRTC may be for a version of the driver, best first.
	Compilers func(driverVersion int) []string
}

// Find lists the devices of the installed driver.
func Find() ([]driver.Found, error) { return Libraries{"libcuda.so.1", CompilerPaths}.Find() }

// Find lists the devices.
func (l Libraries) Find() ([]driver.Found, error) {
	a, err := loadAPI(l.Driver)
	if err != nil {
		return nil, err
	}
	if err := a.call(a.initialise, 0); err != nil {
		return nil, err
	}
	var version, count int32
	if err := errors.Join(a.call(a.version, uintptr(unsafe.Pointer(&version))), a.call(a.deviceCount, uintptr(unsafe.Pointer(&count)))); err != nil {
		return nil, err
	}
	var found []driver.Found
	for ordinal := range count {
		g := &gpu{api: a}
		if err := g.describe(ordinal); err != nil {
			return nil, err
		}
		found = append(found, driver.Found{Description: g.info.Description, IsGPU: true, Open: func() (driver.Driver, error) {
			return g, g.open(l.Compilers(int(version)))
		}})
	}
	return found, nil
}

type gpu struct {
	*api
	info         driver.Info
	handle       int32
	architecture int
	context      uintptr
	compiler     *Compiler

	// The arguments of a launch and their addresses. They lie in the heap, where nothing moves.
	args      [argumentBytes / 8]uint64
	addresses [argumentBytes / 8]uintptr
}

func (g *gpu) describe(ordinal int32) error {
	err := g.call(g.device, uintptr(unsafe.Pointer(&g.handle)), uintptr(ordinal))
	if err != nil {
		return err
	}
	property := func(which uintptr) int {
		var value int32
		err = errors.Join(err, g.call(g.property, uintptr(unsafe.Pointer(&value)), which, uintptr(g.handle)))
		return int(value)
	}
	name, bytes := make([]byte, 256), 0
	err = errors.Join(g.call(g.deviceName, uintptr(unsafe.Pointer(&name[0])), uintptr(len(name)), uintptr(g.handle)),
		g.call(g.deviceBytes, uintptr(unsafe.Pointer(&bytes)), uintptr(g.handle)))
	g.architecture = 10*property(deviceMajor) + property(deviceMinor)
	const transfersPerKilohertz = 2e3
	g.info = driver.Info{
		Dialect: driver.CUDA, IsGPU: true,
		Description: fmt.Sprintf("%s, sm_%d, %.1f GB", dynlib.Text(name), g.architecture, float64(bytes)/1e9),
		Processors:  property(deviceProcessors), MemoryBytes: bytes, LargestBytes: bytes,
		SharedBytes: property(deviceSharedBytes), Arguments: len(g.args),
		Bandwidth: transfersPerKilohertz * float64(property(deviceMemoryKilohertz)) * float64(property(deviceBusBits)) / 8,
	}
	return err
}

func (g *gpu) open(compilers []string) (err error) {
	if g.architecture < oldestArchitecture {
		return fmt.Errorf("it is older than sm_%d", oldestArchitecture)
	}
	if g.compiler, err = OpenCompiler(compilers, g.architecture); err != nil {
		return err
	}
	g.info.Identity = fmt.Sprint("cuda ", g.architecture, " ", g.compiler.identity)
	for i := range g.args {
		g.addresses[i] = uintptr(unsafe.Pointer(&g.args[i]))
	}
	return g.call(g.retainContext, uintptr(unsafe.Pointer(&g.context)), uintptr(g.handle))
}

// inContext calls a function that needs the context.
//
//go:uintptrescapes
func (g *gpu) inContext(f dynlib.Function, args ...uintptr) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := g.call(g.setContext, g.context); err != nil {
		return err
	}
	return g.call(f, args...)
}

func (g *gpu) Info() *driver.Info { return &g.info }

func (g *gpu) Allocate(size int) (driver.Memory, error) {
	var memory driver.Memory
	err := g.inContext(g.allocate, uintptr(unsafe.Pointer(&memory)), uintptr(size))
	return memory, err
}

func (g *gpu) Free(memory driver.Memory) error {
	// The documentation does not promise that cuMemFree waits.
	if err := g.Wait(); err != nil {
		return err
	}
	return g.inContext(g.free, uintptr(memory))
}

func (g *gpu) Upload(to driver.Memory, offset int, from []byte) error {
	return g.inContext(g.upload, uintptr(to)+uintptr(offset), uintptr(unsafe.Pointer(&from[0])), uintptr(len(from)))
}

func (g *gpu) Download(to []byte, from driver.Memory, offset int) error {
	return g.inContext(g.download, uintptr(unsafe.Pointer(&to[0])), uintptr(from)+uintptr(offset), uintptr(len(to)))
}

func (g *gpu) Clear(memory driver.Memory, size int) error {
	return g.inContext(g.fill, uintptr(memory), 0, uintptr(size))
}

func (g *gpu) Build(source string) (*driver.Function, error) {
	binary, err := g.compiler.Compile(source)
	if err != nil {
		return nil, err
	}
	return g.Load(binary)
}

func (g *gpu) Load(binary []byte) (*driver.Function, error) {
	// The function keeps the binary alive, which a driver that loads lazily may read again.
	f := &driver.Function{Binary: func() ([]byte, error) { return binary, nil }}
	var module uintptr
	if err := g.inContext(g.loadModule, uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(unsafe.SliceData(binary)))); err != nil {
		return nil, err
	}
	if err := g.inContext(g.function, uintptr(unsafe.Pointer(&f.Handle)), module, uintptr(unsafe.Pointer(dynlib.CString(driver.EntryName)))); err != nil {
		return nil, err
	}
	var threads int32
	err := g.inContext(g.functionProperty, uintptr(unsafe.Pointer(&threads)), functionThreads, f.Handle)
	f.Threads = int(threads)
	return f, err
}

func (g *gpu) Launch(l driver.Launch) error {
	const noExtras = 0
	copy(g.args[:], l.Args)
	return g.inContext(g.launch, l.Function.Handle, uintptr(l.Blocks), 1, 1, uintptr(l.Threads), 1, 1,
		uintptr(l.SharedBytes), defaultStream, uintptr(unsafe.Pointer(&g.addresses)), noExtras)
}

func (g *gpu) Time(l driver.Launch) (func() (time.Duration, error), error) {
	var start, end uintptr
	release := func() error { return errors.Join(g.inContext(g.freeEvent, start), g.inContext(g.freeEvent, end)) }
	if err := errors.Join(g.inContext(g.newEvent, uintptr(unsafe.Pointer(&start)), 0), g.inContext(g.newEvent, uintptr(unsafe.Pointer(&end)), 0)); err != nil {
		return nil, err
	}
	recorded := g.inContext(g.record, start, defaultStream)
	if err := g.Launch(l); err != nil {
		return nil, errors.Join(err, release())
	}
	recorded = errors.Join(recorded, g.inContext(g.record, end, defaultStream))
	return func() (time.Duration, error) {
		var milliseconds float32
		err := errors.Join(recorded, g.inContext(g.elapsed, uintptr(unsafe.Pointer(&milliseconds)), start, end), release())
		return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
	}, nil
}

func (g *gpu) Wait() error { return g.inContext(g.synchronise) }
