// A stand-in for libcuda and NVRTC. It is compiled against NVIDIA's headers, so its names and signatures are theirs.
// It refuses what their documentation forbids, compiles kernels for the host with threads.h, and runs a launch only when
// something waits for it.
#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

namespace {

const size_t total_bytes = size_t(80) << 30;

struct Kernel {
	int (*run)(unsigned blocks, unsigned threads, unsigned shared_bytes, unsigned long* args);
	int params, threads;
};

struct Launch {
	Kernel* kernel;
	unsigned blocks, threads, shared_bytes;
	std::vector<unsigned long> args;
};

std::recursive_mutex mutex;
bool initialised;
int primary, files;
thread_local CUcontext current;
std::map<CUdeviceptr, size_t> blocks;
std::vector<Launch> queue;
// The tests read and set these by name. An error sticks, as after a fault in a kernel.
std::map<std::string, long> figures = {{"capacity", total_bytes}, {"architecture", 90}};

std::string read(const std::string& path) {
	std::stringstream text;
	text << std::ifstream(path).rdbuf();
	return text.str();
}

std::string new_path() { return FOLDER "/kernel" + std::to_string(++files); }

CUresult drain() {
	for (Launch& l : queue)
		if (!figures["error"] && !l.kernel->run(l.blocks, l.threads, l.shared_bytes, l.args.data())) figures["error"] = CUDA_ERROR_LAUNCH_FAILED;
	queue.clear();
	figures["pending"] = 0;
	return CUresult(figures["error"]);
}

bool is_allocated(CUdeviceptr start, size_t size) {
	auto after = blocks.upper_bound(start);
	return size > 0 && after != blocks.begin() && (--after, start + size <= after->first + after->second);
}

CUresult copy(void* to, const void* from, CUdeviceptr device, size_t size, const char* figure) {
	if (!is_allocated(device, size)) return CUDA_ERROR_INVALID_VALUE;
	if (CUresult error = drain()) return error;
	memcpy(to, from, size);
	figures[figure] += size;
	return CUDA_SUCCESS;
}

}  // namespace

#define LOCK std::lock_guard<std::recursive_mutex> lock(mutex)
#define NEED_DEVICE(device) \
	LOCK; \
	if (!initialised) return CUDA_ERROR_NOT_INITIALIZED; \
	if (device != 0) return CUDA_ERROR_INVALID_DEVICE
// A goroutine's next call may come from any thread, so a context counts for one call only.
#define NEED_CONTEXT \
	LOCK; \
	if (current != CUcontext(&primary)) return CUDA_ERROR_INVALID_CONTEXT; \
	current = nullptr; \
	if (figures["error"]) return CUresult(figures["error"])

extern "C" long mock_get(const char* name) { LOCK; return figures[name]; }
extern "C" void mock_set(const char* name, long value) { LOCK; figures[name] = value; }

CUresult cuInit(unsigned flags) { LOCK; return (initialised = flags == 0) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }
CUresult cuDriverGetVersion(int* version) { *version = CUDA_VERSION; return CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult, const char** name) { *name = "CUDA_ERROR_OF_THE_MOCK"; return CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult, const char** text) { *text = "the mock refuses"; return CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { NEED_DEVICE(0); *count = 1; return CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { NEED_DEVICE(ordinal); *device = 0; return CUDA_SUCCESS; }
CUresult cuDeviceGetName(char* name, int size, CUdevice device) { NEED_DEVICE(device); strncpy(name, "Mock", size); return CUDA_SUCCESS; }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) { NEED_DEVICE(device); *bytes = total_bytes; return CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
	NEED_DEVICE(device);
	switch (attribute) {
	case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: *value = 48 << 10; break;
	case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 20; break;
	case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: *value = 2619000; break;
	case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: *value = 5120; break;
	case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = figures["architecture"] / 10; break;
	case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = figures["architecture"] % 10; break;
	default: return CUDA_ERROR_INVALID_VALUE;
	}
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) { NEED_DEVICE(device); *context = CUcontext(&primary); return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { current = context; return CUDA_SUCCESS; }
CUresult cuCtxSynchronize() { NEED_CONTEXT; return drain(); }

CUresult cuMemAlloc(CUdeviceptr* start, size_t size) {
	NEED_CONTEXT;
	if (size == 0) return CUDA_ERROR_INVALID_VALUE;
	if (figures["allocated"] + long(size) > figures["capacity"]) return CUDA_ERROR_OUT_OF_MEMORY;
	*start = CUdeviceptr(memset(aligned_alloc(256, (size + 255) / 256 * 256), 0xcd, size));
	blocks[*start] = size;
	figures["allocated"] += size;
	figures["allocations"]++;
	return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr start) {
	NEED_CONTEXT;
	if (!blocks.count(start) || !queue.empty()) return CUDA_ERROR_INVALID_VALUE;
	figures["allocated"] -= blocks[start];
	blocks.erase(start);
	free((void*)start);
	return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) { NEED_CONTEXT; return copy((void*)to, from, to, size, "uploaded"); }
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) { NEED_CONTEXT; return copy(to, (void*)from, from, size, "downloaded"); }

CUresult cuMemsetD8(CUdeviceptr to, unsigned char byte, size_t size) {
	NEED_CONTEXT;
	return copy((void*)to, std::string(size, byte).data(), to, size, "cleared");
}

// An event holds the number of launches before it, each of which takes a millisecond.
struct CUevent_st {
	long launches = -1;
};

CUresult cuEventCreate(CUevent* event, unsigned flags) { NEED_CONTEXT; *event = new CUevent_st; return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS; }
CUresult cuEventRecord(CUevent event, CUstream stream) { NEED_CONTEXT; event->launches = figures["launches"]; return stream ? CUDA_ERROR_INVALID_HANDLE : CUDA_SUCCESS; }
CUresult cuEventDestroy(CUevent event) { NEED_CONTEXT; delete event; return CUDA_SUCCESS; }

// Newer headers rename it, and every driver has the first name.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
	NEED_CONTEXT;
	*milliseconds = end->launches - start->launches;
	return start->launches < 0 || end->launches < 0 ? CUDA_ERROR_INVALID_HANDLE : queue.empty() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

// An image is the path of a shared library, ended by a zero as PTX is.
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
	NEED_CONTEXT;
	return (*module = CUmodule(dlopen((const char*)image, RTLD_NOW))) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
	NEED_CONTEXT;
	*function = CUfunction(dlsym(module, "mock_kernel"));
	return dlsym(module, name) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
	NEED_CONTEXT;
	*value = ((Kernel*)function)->threads;
	return attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                        unsigned block_z, unsigned shared_bytes, CUstream stream, void** params, void** extra) {
	NEED_CONTEXT;
	Kernel* kernel = (Kernel*)function;
	if (grid_x == 0 || grid_x >= 1u << 31 || block_x == 0 || block_x > unsigned(kernel->threads) || grid_y != 1 || grid_z != 1 ||
	    block_y != 1 || block_z != 1 || shared_bytes > 48 << 10 || stream || extra)
		return CUDA_ERROR_INVALID_VALUE;
	queue.push_back({kernel, grid_x, block_x, shared_bytes, {}});
	for (int i = 0; i < kernel->params; i++) queue.back().args.push_back(*(unsigned long*)params[i]);
	figures["launches"]++;
	figures["pending"]++;
	return CUDA_SUCCESS;
}

struct _nvrtcProgram {
	std::string source, log, cubin, ptx;
};

static const int architectures[] = {75, 80, 90};

const char* nvrtcGetErrorString(nvrtcResult) { return "NVRTC_ERROR_OF_THE_MOCK"; }
nvrtcResult nvrtcVersion(int* major, int* minor) { *major = 12, *minor = 0; return NVRTC_SUCCESS; }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { *count = sizeof architectures / sizeof(int); return NVRTC_SUCCESS; }
nvrtcResult nvrtcGetSupportedArchs(int* all) { memcpy(all, architectures, sizeof architectures); return NVRTC_SUCCESS; }
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) { delete *program; return NVRTC_SUCCESS; }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char*, int headers, const char* const*, const char* const*) {
	*program = new _nvrtcProgram{source, "", "", ""};
	return headers == 0 ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
	LOCK;
	std::string path = new_path(), all;
	for (int i = 0; i < count; i++) all += options[i] + std::string(" ");
	if (all.find("--fmad=false ") == all.npos) return NVRTC_ERROR_INVALID_OPTION;
	const std::string& source = program->source;
	size_t kernel = source.rfind("\nKERNEL(");
	if (kernel == source.npos) return NVRTC_ERROR_COMPILATION;
	bool meets = source.find("BARRIER", kernel) != source.npos;
	std::ofstream(path + ".cc") << "#include \"threads.h\"\n" << source << "EXPORT(" << atoi(&source[kernel + 8]) << ", " << meets << ")\n";
	// Whatever C leaves undefined ends the test.
	std::string command = "g++ -shared -fPIC -w -ffp-contract=off -fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,bounds,alignment "
	                      "-fsanitize-undefined-trap-on-error -o '" + path + ".so' '" + path + ".cc' 2>'" + path + ".log'";
	int status = system(command.c_str());
	program->log = read(path + ".log");
	// Only a real architecture has a cubin.
	program->ptx = path + ".so" + '\0';
	if (all.find("--gpu-architecture=sm_" + std::to_string(figures["architecture"]) + " ") != all.npos) program->cubin = program->ptx;
	figures["compilations"]++;
	return status == 0 ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

#define OUTPUT(name, member) \
	nvrtcResult nvrtcGet##name##Size(nvrtcProgram program, size_t* size) { *size = program->member.size(); return NVRTC_SUCCESS; } \
	nvrtcResult nvrtcGet##name(nvrtcProgram program, char* to) { program->member.copy(to, program->member.size()); return NVRTC_SUCCESS; }
OUTPUT(ProgramLog, log)
OUTPUT(CUBIN, cubin)
OUTPUT(PTX, ptx)
