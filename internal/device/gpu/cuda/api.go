package cuda

import (
	"fmt"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/dynlib"
)

// Constants of cuda.h. The tests compare each with the name in its comment.
const (
	errorOutOfMemory = 2 // CUDA_ERROR_OUT_OF_MEMORY

	deviceSharedBytes     = 8  // CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK
	deviceProcessors      = 16 // CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
	deviceMemoryKilohertz = 36 // CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE
	deviceBusBits         = 37 // CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH
	deviceMajor           = 75 // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
	deviceMinor           = 76 // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR

	functionThreads = 0 // CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
)

// api is the driver's library. Where cuda.h renames a function, as to cuMemAlloc_v2, the plain name takes 32-bit sizes.
type api struct {
	initialise, version, errorName, errorString            dynlib.Function
	deviceCount, device, deviceName, deviceBytes, property dynlib.Function
	retainContext, setContext, synchronise                 dynlib.Function
	allocate, free, upload, download, fill                 dynlib.Function
	loadModule, function, functionProperty, launch         dynlib.Function
	newEvent, record, elapsed, freeEvent                   dynlib.Function
}

func loadAPI(path string) (*api, error) {
	library, err := dynlib.Open(path)
	if err != nil {
		return nil, fmt.Errorf("NVIDIA's driver cannot be loaded: %w", err)
	}
	a := &api{}
	return a, library.Bind(map[string]*dynlib.Function{
		"cuInit": &a.initialise, "cuDriverGetVersion": &a.version, "cuGetErrorName": &a.errorName, "cuGetErrorString": &a.errorString,
		"cuDeviceGetCount": &a.deviceCount, "cuDeviceGet": &a.device, "cuDeviceGetName": &a.deviceName,
		"cuDeviceTotalMem_v2": &a.deviceBytes, "cuDeviceGetAttribute": &a.property,
		"cuDevicePrimaryCtxRetain": &a.retainContext, "cuCtxSetCurrent": &a.setContext, "cuCtxSynchronize": &a.synchronise,
		"cuMemAlloc_v2": &a.allocate, "cuMemFree_v2": &a.free, "cuMemcpyHtoD_v2": &a.upload, "cuMemcpyDtoH_v2": &a.download,
		"cuModuleLoadData": &a.loadModule, "cuModuleGetFunction": &a.function, "cuFuncGetAttribute": &a.functionProperty,
		"cuMemsetD8_v2": &a.fill, "cuLaunchKernel": &a.launch,
		"cuEventCreate": &a.newEvent, "cuEventRecord": &a.record, "cuEventElapsedTime": &a.elapsed, "cuEventDestroy_v2": &a.freeEvent,
	})
}

// call calls a function that needs no context.
//
//go:uintptrescapes
func (a *api) call(f dynlib.Function, args ...uintptr) error {
	switch code := uint32(f.Call(args...)); code {
	case 0:
		return nil
	case errorOutOfMemory:
		return fmt.Errorf("%s: %w", f.Name, driver.ErrOutOfMemory)
	default:
		var name, text uintptr // both stay 0 for an unknown code
		a.errorName.Call(uintptr(code), uintptr(unsafe.Pointer(&name)))
		a.errorString.Call(uintptr(code), uintptr(unsafe.Pointer(&text)))
		return fmt.Errorf("%s: %s (%s, %d)", f.Name, dynlib.GoString(text), dynlib.GoString(name), code)
	}
}
