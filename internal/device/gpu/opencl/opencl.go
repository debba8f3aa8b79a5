// Package opencl drives devices through OpenCL 1.2, each with one queue that runs in order.
//
// A device must compute as the IR does: with doubles, subnormals, correctly rounded division and 64-bit atomics.
package opencl

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/dynlib"
)

const (
	buildOptions = "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -w"
	// leastThreads is the block that most kernels have. The prelude keeps 8 bytes of shared memory for each thread.
	leastThreads = 256
	preludeBytes = 8*leastThreads + 64

	poclPlatform, poclMethod = "Portable Computing Language", "POCL_WORK_GROUP_METHOD"

	// OpenCL does not tell the bandwidth. These are typical of a GPU with memory of its own, and of one without.
	ownBandwidth, unifiedBandwidth = 400e9, 40e9
)

// Find lists the devices of all platforms.
func Find() ([]driver.Found, error) {
	a, err := loadAPI()
	if err != nil {
		return nil, err
	}
	platforms, problems := list(a.platforms)
	var found []driver.Found
	for _, platform := range platforms {
		devices, err := list(a.devices, platform, typeAny)
		problems = errors.Join(problems, err)
		for _, device := range devices {
			g := &gpu{api: a, platform: platform, device: device}
			unusable := g.describe()
			found = append(found, driver.Found{Description: g.info.Description, IsGPU: g.info.IsGPU, Open: func() (driver.Driver, error) {
				if unusable != nil {
					return nil, unusable
				}
				return g, g.open()
			}})
		}
	}
	if len(found) > 0 {
		return found, nil // one broken platform does not spoil another
	}
	return nil, problems
}

type gpu struct {
	*api
	info                             driver.Info
	platform, device, context, queue uintptr
}

// describe fills in the information, and says what the device lacks.
func (g *gpu) describe() error {
	var problems error
	ask := func(f dynlib.Function, object, which uintptr) []byte {
		data, err := query(f, object, which)
		if problems = errors.Join(problems, err); err != nil {
			return make([]byte, 8)
		}
		return data
	}
	text := func(which uintptr) string { return strings.TrimSpace(dynlib.Text(ask(g.deviceInfo, g.device, which))) }
	number := func(which uintptr) int { return int(binary.LittleEndian.Uint64(ask(g.deviceInfo, g.device, which))) }
	name := text(deviceName) + ", " + dynlib.Text(ask(g.platformInfo, g.platform, platformName))
	g.info = driver.Info{
		Dialect: driver.OpenCL, IsGPU: number(deviceType)&(typeGPU|typeProcessor) == typeGPU,
		Description: fmt.Sprintf("%s, %.1f GB", name, float64(number(deviceMemoryBytes))/1e9),
		Identity:    fmt.Sprint("opencl ", name, " ", text(deviceDriverVersion)),
		Processors:  number(deviceUnits), MemoryBytes: number(deviceMemoryBytes), LargestBytes: number(deviceLargestBytes) &^ 15,
		SharedBytes: min(number(deviceSharedBytes), 48<<10) - preludeBytes, Arguments: number(deviceArgumentBytes)/8 - 1,
		Bandwidth: ownBandwidth,
	}
	if number(deviceUnified) != 0 {
		g.info.Bandwidth = unifiedBandwidth
	}
	extensions := strings.Fields(text(deviceExtensions))
	var lacking []string
	for _, need := range []struct {
		what string
		has  bool
	}{
		{"a compiler", number(deviceHasCompiler) != 0},
		{"64-bit little-endian addresses", number(deviceAddressBits) == 64 && number(deviceLittleEndian) != 0},
		{"double precision", slices.Contains(extensions, "cl_khr_fp64")},
		{"64-bit atomics", slices.Contains(extensions, "cl_khr_int64_base_atomics")},
		{"subnormal numbers", number(deviceSingles)&hasSubnormals != 0},
		{"correctly rounded division", number(deviceSingles)&hasRoundedDivide != 0},
		{fmt.Sprint("blocks of ", leastThreads, " threads"), number(deviceThreads) >= leastThreads},
	} {
		if !need.has {
			lacking = append(lacking, need.what)
		}
	}
	if problems == nil && lacking != nil {
		return fmt.Errorf("it lacks %s", strings.Join(lacking, ", "))
	}
	return problems
}

func (g *gpu) open() (err error) {
	// PoCL's default method gives wrong results for some loops between barriers.
	if strings.Contains(g.info.Description, poclPlatform) && os.Getenv(poclMethod) == "" {
		if err := os.Setenv(poclMethod, "loops"); err != nil {
			return err
		}
	}
	properties := &[...]uintptr{contextPlatform, g.platform, 0}
	if g.context, err = create(g.newContext, uintptr(unsafe.Pointer(properties)), 1, uintptr(unsafe.Pointer(&g.device)), 0, 0); err != nil {
		return err
	}
	g.queue, err = create(g.newQueue, g.context, g.device, queueTimes)
	return err
}

func (g *gpu) Info() *driver.Info { return &g.info }

func (g *gpu) Allocate(size int) (driver.Memory, error) {
	buffer, err := create(g.newBuffer, g.context, memoryReadWrite, uintptr(size), 0)
	return driver.Memory(buffer), err
}

func (g *gpu) Free(memory driver.Memory) error {
	// The release alone is safe, but would leave the memory taken until the queue gets there.
	return errors.Join(g.Wait(), call(g.releaseBuffer, uintptr(memory)))
}

func (g *gpu) Upload(to driver.Memory, offset int, from []byte) error {
	return g.copy(g.write, to, offset, from)
}

func (g *gpu) Download(to []byte, from driver.Memory, offset int) error {
	return g.copy(g.read, from, offset, to)
}

func (g *gpu) Clear(memory driver.Memory, size int) error {
	// A wide pattern is faster, and a block has room for it.
	zeros := new([16]byte)
	return call(g.fill, g.queue, uintptr(memory), uintptr(unsafe.Pointer(zeros)), 16, 0, uintptr(size+15)&^15, 0, 0, 0)
}

func (g *gpu) copy(f dynlib.Function, memory driver.Memory, offset int, host []byte) error {
	return call(f, g.queue, uintptr(memory), blocking, uintptr(offset), uintptr(len(host)), uintptr(unsafe.Pointer(&host[0])), 0, 0, 0)
}

// span is an array of one pointer beside an array of one length.
type span struct {
	start  *byte
	length int
	pinner runtime.Pinner
}

func pin(data []byte) *span {
	s := &span{start: unsafe.SliceData(data), length: len(data)}
	s.pinner.Pin(s.start)
	return s
}

func (g *gpu) Build(source string) (*driver.Function, error) {
	s := pin([]byte(source))
	defer s.pinner.Unpin()
	return g.functionOf(create(g.fromSource, g.context, 1, uintptr(unsafe.Pointer(&s.start)), uintptr(unsafe.Pointer(&s.length))))
}

func (g *gpu) Load(data []byte) (*driver.Function, error) {
	s := pin(data)
	defer s.pinner.Unpin()
	return g.functionOf(create(g.fromBinary, g.context, 1, uintptr(unsafe.Pointer(&g.device)),
		uintptr(unsafe.Pointer(&s.length)), uintptr(unsafe.Pointer(&s.start)), 0))
}

// functionOf builds a new program.
func (g *gpu) functionOf(program uintptr, err error) (*driver.Function, error) {
	if err != nil {
		return nil, err
	}
	defer g.releaseProgram.Call(program) // a kernel keeps its program
	err = call(g.build, program, 1, uintptr(unsafe.Pointer(&g.device)), uintptr(unsafe.Pointer(dynlib.CString(buildOptions))), 0, 0)
	if err != nil {
		log, _ := query(g.buildInfo, program, g.device, programBuildLog) // the first error matters more
		return nil, fmt.Errorf("%w\n%s", err, dynlib.Text(log))
	}
	kernel, err := create(g.newKernel, program, uintptr(unsafe.Pointer(dynlib.CString(driver.EntryName))))
	if err != nil {
		return nil, err
	}
	threads, err := query(g.kernelInfo, kernel, g.device, kernelThreads)
	if err != nil {
		return nil, err
	}
	return &driver.Function{
		Handle: kernel, Threads: int(binary.LittleEndian.Uint64(threads)), Binary: func() ([]byte, error) { return g.binaryOf(program) },
	}, nil
}

func (g *gpu) binaryOf(program uintptr) ([]byte, error) {
	size, err := query(g.programInfo, program, programBinarySizes)
	if err != nil {
		return nil, err
	}
	data := make([]byte, binary.LittleEndian.Uint64(size))
	if len(data) == 0 {
		return nil, errors.New("the device keeps no binaries")
	}
	s := pin(data)
	defer s.pinner.Unpin()
	return data, call(g.programInfo, program, programBinaries, unsafe.Sizeof(s.start), uintptr(unsafe.Pointer(&s.start)), 0)
}

func (g *gpu) Launch(l driver.Launch) error { return g.enqueue(l, nil) }

func (g *gpu) Time(l driver.Launch) (func() (time.Duration, error), error) {
	var event uintptr
	return func() (time.Duration, error) {
		start, noStart := query(g.eventTime, event, eventStart)
		end, noEnd := query(g.eventTime, event, eventEnd)
		if err := errors.Join(noStart, noEnd, call(g.releaseEvent, event)); err != nil {
			return 0, err
		}
		return time.Duration(binary.LittleEndian.Uint64(end) - binary.LittleEndian.Uint64(start)), nil
	}, g.enqueue(l, &event)
}

func (g *gpu) enqueue(l driver.Launch, event *uintptr) error {
	kernel := l.Function.Handle
	for i := range l.Args {
		if err := call(g.setArg, kernel, uintptr(i), 8, uintptr(unsafe.Pointer(&l.Args[i]))); err != nil {
			return err
		}
	}
	// The last parameter is the shared memory, which may not be empty.
	if err := call(g.setArg, kernel, uintptr(len(l.Args)), uintptr(max(l.SharedBytes, 16)), 0); err != nil {
		return err
	}
	all, block := l.Blocks*l.Threads, l.Threads
	if err := call(g.launch, g.queue, kernel, 1, 0, uintptr(unsafe.Pointer(&all)), uintptr(unsafe.Pointer(&block)), 0, 0, uintptr(unsafe.Pointer(event))); err != nil {
		return err
	}
	if err := call(g.flush, g.queue); err != nil {
		return errors.New(err.Error()) // the kernel may run, so this is no lack of memory to try again after
	}
	return nil
}

func (g *gpu) Wait() error { return call(g.finish, g.queue) }
