#include "../harness.h"

enum { M = 1000, N = 1500 };
static float x[M][N], y[M][N];

static void dither(void) {
    memcpy(y, x, sizeof y);
    for (int i = 0; i < M - 1; i++)
        for (int j = 1; j < N - 1; j++) {
            float level = y[i][j] > 512 ? 1024 : 0, excess = floorf((y[i][j] - level) / 16);
            y[i][j] = level;
            y[i][j + 1] += 7 * excess;
            y[i + 1][j - 1] += 3 * excess;
            y[i + 1][j] += 5 * excess;
            y[i + 1][j + 1] += excess;
        }
}

int main(void) {
    FILL(float, x, 1024 * noise(k, 1));
    BENCHMARK(dither, float, y);
}
