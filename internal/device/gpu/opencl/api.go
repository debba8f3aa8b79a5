package opencl

import (
	"fmt"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/dynlib"
)

// Constants of CL/cl.h and CL/cl_ext.h. The tests compare each with the name in its comment.
const (
	errorNoDevice    = -1    // CL_DEVICE_NOT_FOUND
	errorAllocation  = -4    // CL_MEM_OBJECT_ALLOCATION_FAILURE
	errorNoResources = -5    // CL_OUT_OF_RESOURCES
	errorHostMemory  = -6    // CL_OUT_OF_HOST_MEMORY
	errorNoPlatform  = -1001 // CL_PLATFORM_NOT_FOUND_KHR

	typeProcessor = 2          // CL_DEVICE_TYPE_CPU
	typeGPU       = 4          // CL_DEVICE_TYPE_GPU
	typeAny       = 0xFFFFFFFF // CL_DEVICE_TYPE_ALL

	platformName    = 0x0902 // CL_PLATFORM_NAME
	contextPlatform = 0x1084 // CL_CONTEXT_PLATFORM

	deviceType          = 0x1000 // CL_DEVICE_TYPE
	deviceUnits         = 0x1002 // CL_DEVICE_MAX_COMPUTE_UNITS
	deviceThreads       = 0x1004 // CL_DEVICE_MAX_WORK_GROUP_SIZE
	deviceAddressBits   = 0x100D // CL_DEVICE_ADDRESS_BITS
	deviceLargestBytes  = 0x1010 // CL_DEVICE_MAX_MEM_ALLOC_SIZE
	deviceArgumentBytes = 0x1017 // CL_DEVICE_MAX_PARAMETER_SIZE
	deviceSingles       = 0x101B // CL_DEVICE_SINGLE_FP_CONFIG
	deviceMemoryBytes   = 0x101F // CL_DEVICE_GLOBAL_MEM_SIZE
	deviceSharedBytes   = 0x1023 // CL_DEVICE_LOCAL_MEM_SIZE
	deviceLittleEndian  = 0x1026 // CL_DEVICE_ENDIAN_LITTLE
	deviceHasCompiler   = 0x1028 // CL_DEVICE_COMPILER_AVAILABLE
	deviceName          = 0x102B // CL_DEVICE_NAME
	deviceDriverVersion = 0x102D // CL_DRIVER_VERSION
	deviceExtensions    = 0x1030 // CL_DEVICE_EXTENSIONS
	deviceUnified       = 0x1035 // CL_DEVICE_HOST_UNIFIED_MEMORY

	hasSubnormals    = 1   // CL_FP_DENORM
	hasRoundedDivide = 128 // CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT

	memoryReadWrite = 1 // CL_MEM_READ_WRITE
	blocking        = 1 // CL_TRUE
	queueTimes      = 2 // CL_QUEUE_PROFILING_ENABLE

	eventStart = 0x1282 // CL_PROFILING_COMMAND_START
	eventEnd   = 0x1283 // CL_PROFILING_COMMAND_END

	programBinarySizes = 0x1165 // CL_PROGRAM_BINARY_SIZES
	programBinaries    = 0x1166 // CL_PROGRAM_BINARIES
	programBuildLog    = 0x1183 // CL_PROGRAM_BUILD_LOG
	kernelThreads      = 0x11B0 // CL_KERNEL_WORK_GROUP_SIZE
)

// api is the loader, which passes each call on to a vendor's library.
type api struct {
	platforms, platformInfo, devices, deviceInfo          dynlib.Function
	newContext, newQueue, flush, finish                   dynlib.Function
	newBuffer, releaseBuffer, write, read                 dynlib.Function
	fromSource, fromBinary, build, buildInfo, programInfo dynlib.Function
	releaseProgram, newKernel, kernelInfo, setArg, launch dynlib.Function
	fill, eventTime, releaseEvent                         dynlib.Function
}

func loadAPI() (*api, error) {
	library, err := dynlib.Open("libOpenCL.so.1")
	if err != nil {
		return nil, fmt.Errorf("the OpenCL library cannot be loaded: %w", err)
	}
	a := &api{}
	return a, library.Bind(map[string]*dynlib.Function{
		"clGetPlatformIDs": &a.platforms, "clGetPlatformInfo": &a.platformInfo, "clGetDeviceIDs": &a.devices, "clGetDeviceInfo": &a.deviceInfo,
		"clCreateContext": &a.newContext, "clCreateCommandQueue": &a.newQueue, "clFlush": &a.flush, "clFinish": &a.finish,
		"clCreateBuffer": &a.newBuffer, "clReleaseMemObject": &a.releaseBuffer, "clEnqueueWriteBuffer": &a.write, "clEnqueueReadBuffer": &a.read,
		"clCreateProgramWithSource": &a.fromSource, "clCreateProgramWithBinary": &a.fromBinary, "clBuildProgram": &a.build,
		"clGetProgramBuildInfo": &a.buildInfo, "clGetProgramInfo": &a.programInfo, "clReleaseProgram": &a.releaseProgram,
		"clCreateKernel": &a.newKernel, "clGetKernelWorkGroupInfo": &a.kernelInfo, "clSetKernelArg": &a.setArg, "clEnqueueNDRangeKernel": &a.launch,
		"clEnqueueFillBuffer": &a.fill, "clGetEventProfilingInfo": &a.eventTime, "clReleaseEvent": &a.releaseEvent,
	})
}

// statusError is a code that a function has returned.
type statusError struct {
	function string
	code     int32
}

func (e statusError) Error() string { return fmt.Sprintf("%s: OpenCL error %d", e.function, e.code) }

// Is lets a lack of memory match driver.ErrOutOfMemory. A buffer may get its memory only when it is first used.
// After a launch, a lack of resources may also mean that the kernel has crashed.
func (e statusError) Is(target error) bool {
	return target == driver.ErrOutOfMemory &&
		(e.code == errorAllocation || e.function == "clCreateBuffer" && (e.code == errorNoResources || e.code == errorHostMemory))
}

func status(f dynlib.Function, code int32) error {
	if code == 0 {
		return nil
	}
	return statusError{f.Name, code}
}

// call calls a function that returns a status.
//
//go:uintptrescapes
func call(f dynlib.Function, args ...uintptr) error { return status(f, int32(f.Call(args...))) }

// create calls a function that returns an object, and takes the place for a status as one more argument.
//
//go:uintptrescapes
func create(f dynlib.Function, args ...uintptr) (uintptr, error) {
	code := new(int32)
	object := withPointer(f, args, uintptr(unsafe.Pointer(code)))
	return object, status(f, *code)
}

//go:uintptrescapes
func withPointer(f dynlib.Function, args []uintptr, last ...uintptr) uintptr {
	return f.Call(append(args, last...)...)
}

// query calls a function whose further arguments are a size, a place for that many bytes, and a place for the size needed.
func query(f dynlib.Function, args ...uintptr) ([]byte, error) {
	size := new(int)
	if err := status(f, int32(withPointer(f, args, 0, 0, uintptr(unsafe.Pointer(size))))); err != nil {
		return nil, err
	}
	data := make([]byte, max(*size, 8)) // any number reads as 64 bits
	return data, status(f, int32(withPointer(f, args, uintptr(*size), uintptr(unsafe.Pointer(&data[0])), 0)))
}

// list calls a function whose further arguments are a count, a place for that many objects, and a place for the count of all.
func list(f dynlib.Function, args ...uintptr) ([]uintptr, error) {
	objects, count := make([]uintptr, 64), new(uint32)
	code := int32(withPointer(f, args, uintptr(len(objects)), uintptr(unsafe.Pointer(&objects[0])), uintptr(unsafe.Pointer(count))))
	if code == errorNoDevice || code == errorNoPlatform {
		return nil, nil
	}
	return objects[:min(int(*count), len(objects))], status(f, code)
}
