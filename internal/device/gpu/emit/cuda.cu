#define FUNCTION static __device__ __forceinline__
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#define GLOBAL
#define SHARED
#define PRIVATE
#define RESTRICT __restrict__
#define SHARED_PARAMETER
#define BEGIN extern __shared__ __align__(16) unsigned char shared_bytes[]
#define BEGIN_EXCHANGES

#define THREAD ((int)threadIdx.x)
#define THREADS ((int)blockDim.x)
#define BLOCK ((int)blockIdx.x)
#define BLOCKS ((int)gridDim.x)
#define BARRIER __syncthreads()
#define EXCHANGE(type, x, distance) __shfl_xor_sync(0xffffffffu, x, distance)

#define f32_of_bits(x) __int_as_float(x)
#define f64_of_bits(x) __longlong_as_double(x)
#define bits_of_f32(x) __float_as_int(x)
#define bits_of_f64(x) __double_as_longlong(x)
#define mulhigh_i32(x, y) __mulhi(x, y)

// These conversions saturate, but only the first turns NaN into 0.
#define i32_of_f32(x) __float2int_rz(x)
#define i32_of_f64(x) (x != x ? 0 : __double2int_rz(x))
#define i64_of_f32(x) (x != x ? 0 : __float2ll_rz(x))
#define i64_of_f64(x) (x != x ? 0 : __double2ll_rz(x))
#define MATH_f32(name) name##f
#define MATH_f64(name) name

#define swap_u32(at, old, x) atomicCAS(at, old, x)
#define swap_u64(at, old, x) atomicCAS((unsigned long long*)(at), (unsigned long long)(old), (unsigned long long)(x))
#define atomic_add_i32(space, at, x) atomicAdd(at, x)
#define atomic_add_i64(space, at, x) atomicAdd((unsigned long long*)(at), (unsigned long long)(x))
#define atomic_add_f32(space, at, x) atomicAdd(at, x)
#define atomic_add_f64(space, at, x) atomicAdd(at, x)
#define atomic_min_i32(space, at, x) atomicMin(at, x)
#define atomic_max_i32(space, at, x) atomicMax(at, x)
