#include "../harness.h"

enum { M = 1536, N = 2048, TILE = 32 };
static float img[M * N], turned[M * N], result[M * N];

static void pass(float *restrict y, const float *restrict x, int rows, int columns) {
#pragma omp parallel for
    for (int top = 0; top < rows; top += TILE)
        for (int j = 0; j < columns; j++)
            for (int i = top; i < top + TILE; i++) {
                const float *row = x + i * columns;
                y[j * rows + i] = 0.25f * row[maxi(j - 1, 0)] + 0.5f * row[j] + 0.25f * row[mini(j + 1, columns - 1)];
            }
}

static void blur(void) {
    pass(turned, img, M, N);
    pass(result, turned, N, M);
}

int main(void) {
    FILL(float, img, noise(k, 1));
    BENCHMARK(blur, float, result);
}
