// Inputs, timing and checksums for the C peers. harness.q does the same for the Quasar programs.
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static inline int mini(int a, int b) { return a < b ? a : b; }
static inline int maxi(int a, int b) { return a > b ? a : b; }
static inline float minf(float a, float b) { return a < b ? a : b; }
static inline float maxf(float a, float b) { return a > b ? a : b; }

// Quasar's boundary modes, for an index less than n outside 0..n-1.
static inline int clamped(int i, int n) { return i < 0 ? 0 : i >= n ? n - 1 : i; }
static inline int circular(int i, int n) { return i < 0 ? i + n : i >= n ? i - n : i; }
static inline int mirror(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 1 - i : i; }

// Element k of noise(dims, seed) in harness.q.
static inline double noise(int k, int seed) {
    int a = (k + 10007 * seed) % 32749, b = (k + 10007 * seed) % 32719;
    int h = (a * b + 7919 * a) % 46337;
    return (h * h + b) % 46327 % 1024 / 1024.0;
}

// Sets the elements of an array of any rank to value, in which k is the row-major position.
#define FILL(type, array, value)                                                                   \
    for (int k = 0; k < (int)(sizeof(array) / sizeof(type)); k++)                                  \
    ((type *)(array))[k] = (value)

// Calls work once to warm up and five times more. The volatile pointer stops the compiler from
// merging the repetitions.
static inline double best_seconds(void (*volatile work)(void)) {
    work();
    double best = 1e30;
    for (int repetition = 0; repetition < 5; repetition++) {
        double start = omp_get_wtime();
        work();
        best = fmin(best, omp_get_wtime() - start);
    }
    return best;
}

// Times work, then prints the checksum of the array that it fills and its best time.
#define BENCHMARK(work, type, array)                                                               \
    do {                                                                                           \
        double seconds = best_seconds(work), checksum = 0;                                         \
        for (int k = 0; k < (int)(sizeof(array) / sizeof(type)); k++)                              \
            checksum += ((type *)(array))[k] * (noise(k, 0) - noise(k, 9));                        \
        printf("checksum %.9g\nseconds %.9g\n", checksum, seconds);                                \
    } while (0)
