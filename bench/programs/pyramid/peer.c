#include "../harness.h"

enum { M = 2048, N = 3072, LEVELS = 5 };
static float img[M * N], a[M * N / 4], b[M * N / 16], top[(M >> LEVELS) * (N >> LEVELS)];
static const float taps[] = {1 / 16.f, 4 / 16.f, 6 / 16.f, 4 / 16.f, 1 / 16.f};

static inline float filter(const float *x, int rows, int columns, int i, int j, int inside) {
    float total = 0;
    for (int m = -2; m <= 2; m++)
        for (int n = -2; n <= 2; n++)
            total += taps[m + 2] * taps[n + 2] *
                     x[clamped(2 * i + m, rows) * columns + (inside ? 2 * j + n : clamped(2 * j + n, columns))];
    return total;
}

static void shrink(float *restrict y, const float *restrict x, int rows, int columns) {
    int half = columns / 2;
#pragma omp parallel for
    for (int i = 0; i < rows / 2; i++) {
        y[i * half] = filter(x, rows, columns, i, 0, 0);
#pragma omp simd
        for (int j = 1; j < half - 1; j++)
            y[i * half + j] = filter(x, rows, columns, i, j, 1);
        y[i * half + half - 1] = filter(x, rows, columns, i, half - 1, 0);
    }
}

static void coarsest(void) {
    float *levels[] = {img, a, b, a, b, top};
    for (int level = 0; level < LEVELS; level++)
        shrink(levels[level + 1], levels[level], M >> level, N >> level);
}

int main(void) {
    FILL(float, img, noise(k, 1) - 0.5);
    BENCHMARK(coarsest, float, top);
}
