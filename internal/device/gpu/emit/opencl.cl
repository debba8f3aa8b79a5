#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL FP_CONTRACT OFF

#define FUNCTION static inline
#define KERNEL(threads) __kernel void
#define GLOBAL __global
#define SHARED __local
#define PRIVATE __private
#define RESTRICT restrict
#define SHARED_PARAMETER , __local long2* shared_words
#define BEGIN __local uchar* shared_bytes = (__local uchar*)shared_words
#define BEGIN_EXCHANGES __local long lanes[256]

#define THREAD ((int)get_local_id(0))
#define THREADS ((int)get_local_size(0))
#define BLOCK ((int)get_group_id(0))
#define BLOCKS ((int)get_num_groups(0))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
// OpenCL 1.2 has no warps, so the whole block meets.
#define LANE(type, thread) (*(__local type*)(lanes + (thread)))
#define EXCHANGE(type, x, distance) \
	(barrier(CLK_LOCAL_MEM_FENCE), LANE(type, THREAD) = x, barrier(CLK_LOCAL_MEM_FENCE), LANE(type, THREAD ^ distance))

#define f32_of_bits(x) as_float((int)(x))
#define f64_of_bits(x) as_double((long)(x))
#define bits_of_f32(x) as_int(x)
#define bits_of_f64(x) as_long(x)
#define mulhigh_i32(x, y) mul_hi(x, y)

#define i32_of_f32(x) convert_int_sat(x)
#define i32_of_f64(x) convert_int_sat(x)
#define i64_of_f32(x) convert_long_sat(x)
#define i64_of_f64(x) convert_long_sat(x)
#define MATH_f32(name) name
#define MATH_f64(name) name

#define swap_u32(at, old, x) atomic_cmpxchg(at, old, x)
#define swap_u64(at, old, x) atom_cmpxchg(at, old, x)
#define atomic_add_i32(space, at, x) atomic_add(at, x)
#define atomic_add_i64(space, at, x) atom_add(at, x)
#define atomic_add_f32(space, at, x) add_float_##space(at, x)
#define atomic_add_f64(space, at, x) add_double_##space(at, x)
#define atomic_min_i32(space, at, x) atomic_min(at, x)
#define atomic_max_i32(space, at, x) atomic_max(at, x)

#define FLOAT_ADD(name, space, type, word, swap) \
	FUNCTION type name(space type* at, type x) { \
		word old, seen = *(volatile space word*)at; \
		do { \
			old = seen; \
			seen = swap((space word*)at, old, as_##word(as_##type(old) + x)); \
		} while (seen != old); \
		return as_##type(old); \
	}
FLOAT_ADD(add_float_GLOBAL, __global, float, uint, swap_u32)
FLOAT_ADD(add_float_SHARED, __local, float, uint, swap_u32)
FLOAT_ADD(add_double_GLOBAL, __global, double, ulong, swap_u64)
FLOAT_ADD(add_double_SHARED, __local, double, ulong, swap_u64)
