
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef long i64;
typedef unsigned long u64;
typedef float f32;
typedef double f64;

#define INTEGER_FUNCTIONS(I, U) \
	FUNCTION I neg_##I(I x) { return (I)((U)0 - (U)x); } \
	FUNCTION I abs_##I(I x) { return x < 0 ? neg_##I(x) : x; } \
	FUNCTION I div_##I(I x, I y) { return y == 0 ? 0 : y == -1 ? neg_##I(x) : x / y; } \
	FUNCTION I rem_##I(I x, I y) { return y == 0 || y == -1 ? 0 : x % y; } \
	FUNCTION I wrap_##I(I i, I n) { \
		if (n <= 0) return 0; \
		I near = i < 0 ? i + n : i < n ? i : i - n; \
		if ((U)near < (U)n) return near; \
		I far = i % n; \
		return far < 0 ? far + n : far; \
	} \
	FUNCTION I mirror_##I(I i, I n) { \
		if (n <= 0) return 0; \
		U m = (U)abs_##I(i), period = 2 * (U)n; \
		if (m >= period) m %= period; \
		return (I)(m < (U)n ? m : period - 1 - m); \
	}
INTEGER_FUNCTIONS(i32, u32)
INTEGER_FUNCTIONS(i64, u64)

