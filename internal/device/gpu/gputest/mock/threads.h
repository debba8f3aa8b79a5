// Runs CUDA C on the host. The threads of a block take turns from barrier to barrier, alternately forwards and backwards,
// so that a missing barrier shows. It is an error if they wait at different barriers, or write past their shared memory.
#include <ucontext.h>

#define __device__
#define __global__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __align__(bytes)

#define MATH(name) \
	template <class... T> static float name##f(T... x) { return __builtin_##name##f(x...); } \
	template <class... T> static double name(T... x) { return __builtin_##name(x...); }
MATH(fabs) MATH(fma) MATH(sqrt) MATH(floor) MATH(ceil) MATH(trunc) MATH(rint)

template <class To, class From> static To recast(From x) { To y; __builtin_memcpy(&y, &x, sizeof y); return y; }
static float __int_as_float(int x) { return recast<float>(x); }
static double __longlong_as_double(long long x) { return recast<double>(x); }
static int __float_as_int(float x) { return recast<int>(x); }
static long long __double_as_longlong(double x) { return recast<long long>(x); }
static int __mulhi(int x, int y) { return (long)x * y >> 32; }

// As the PTX manual has it, NaN gives the least integer, but 0 from 32 bits to 32.
template <class T> static T saturate(double x, T least, T of_nan) { return x != x ? of_nan : x <= least ? least : x >= -(double)least ? ~least : (T)x; }
static int __float2int_rz(float x) { return saturate<int>(x, 1u << 31, 0); }
static int __double2int_rz(double x) { return saturate<int>(x, 1u << 31, 1u << 31); }
static long long __double2ll_rz(double x) { return saturate<long long>(x, 1ul << 63, 1ul << 63); }
static long long __float2ll_rz(float x) { return __double2ll_rz(x); }

#define ATOMIC(name, type, update) static type name(type* at, type x) { type old = *at; *at = update; return old; }
ATOMIC(atomicAdd, int, (unsigned)old + x) ATOMIC(atomicAdd, unsigned long long, old + x) ATOMIC(atomicAdd, float, old + x) ATOMIC(atomicAdd, double, old + x)
ATOMIC(atomicMin, int, x < old ? x : old) ATOMIC(atomicMax, int, x > old ? x : old)
template <class T> static T atomicCAS(T* at, T wanted, T x) { T old = *at; if (old == wanted) *at = x; return old; }

const unsigned most_threads = 1024, most_shared = 48 << 10, stack_bytes = 256 << 10;
static struct { unsigned x; } threadIdx, blockIdx, blockDim, gridDim;
extern "C" { __attribute__((visibility("hidden"), aligned(16))) unsigned char shared_bytes[2 * most_shared]; }
static ucontext_t scheduler, threads[most_threads];
static char stacks[most_threads][stack_bytes];
static int waits_at[most_threads]; // a line, or 0 when done
static long lanes[most_threads];
static bool failed;

static void wait_at(int line) {
	waits_at[threadIdx.x] = line;
	swapcontext(&threads[threadIdx.x], &scheduler);
}
#define __syncthreads() wait_at(__LINE__)

template <class T> static T __shfl_xor_sync(unsigned mask, T x, int distance) {
	failed |= mask != ~0u || distance >= 32 || blockDim.x % 32 != 0;
	__builtin_memcpy(&lanes[threadIdx.x], &x, sizeof x);
	wait_at(-1);
	__builtin_memcpy(&x, &lanes[threadIdx.x ^ distance], sizeof x);
	wait_at(-2);
	return x;
}

static unsigned long* arguments;

template <int... i> struct Indices {
	template <class... T> static void run(void (*kernel)(T...)) {
		static_assert(((sizeof(T) == 8) && ...), "each argument is 8 bytes wide");
		kernel((T)arguments[i]...);
	}
};
template <class... T> constexpr int count(void (*)(T...)) { return sizeof...(T); }

static void run_block(void (*thread)(), bool meets) {
	for (unsigned t = 0; t < blockDim.x && meets; t++) {
		getcontext(&threads[t]);
		threads[t].uc_stack = {stacks[t], 0, stack_bytes};
		threads[t].uc_link = &scheduler;
		makecontext(&threads[t], thread, 0);
	}
	unsigned round = blockIdx.x;
	do {
		for (unsigned k = 0; k < blockDim.x; k++) {
			threadIdx.x = round % 2 ? k : blockDim.x - 1 - k;
			waits_at[threadIdx.x] = 0;
			if (meets) swapcontext(&scheduler, &threads[threadIdx.x]);
			else thread();
		}
		for (unsigned t = 0; t < blockDim.x; t++) failed |= waits_at[t] != waits_at[0];
		round++;
	} while (waits_at[0] != 0 && !failed);
}

static int run_grid(void (*thread)(), bool meets, unsigned blocks, unsigned size, unsigned shared, unsigned long* args) {
	const unsigned guard = 256;
	gridDim.x = blocks, blockDim.x = size, arguments = args, failed = false;
	for (blockIdx.x = 0; blockIdx.x < blocks && !failed; blockIdx.x++) {
		__builtin_memset(shared_bytes, 0xcd, shared + guard);
		run_block(thread, meets);
		for (unsigned i = 0; i < guard; i++) failed |= shared_bytes[shared + i] != 0xcd;
	}
	return !failed;
}

#define EXPORT(most, meets) \
	template <int n> static void run_thread() { Indices<__integer_pack(n)...>::run(blazar_kernel); } \
	static int run(unsigned blocks, unsigned size, unsigned shared, unsigned long* args) { \
		return run_grid(run_thread<count(blazar_kernel)>, meets, blocks, size, shared, args); \
	} \
	extern "C" { struct Kernel { decltype(&run) launch; int params, threads; } mock_kernel = {run, count(blazar_kernel), most}; }
