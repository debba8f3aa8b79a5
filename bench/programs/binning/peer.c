#include "../harness.h"

enum { M = 3000, N = 4000, SIDE = 4 };
static uint16_t frame[M][N], dark[M][N];
static float y[M / SIDE][N / SIDE];

static void bin_pixels(void) {
#pragma omp parallel for
    for (int row = 0; row < M / SIDE; row++) {
        memset(y[row], 0, sizeof y[row]);
        for (int i = row * SIDE; i < (row + 1) * SIDE; i++)
            for (int j = 0; j < N; j++)
                y[row][j / SIDE] += maxi(frame[i][j] - dark[i][j], 0) / (float)(SIDE * SIDE);
    }
}

int main(void) {
    FILL(uint16_t, frame, 4096 * noise(k, 1));
    FILL(uint16_t, dark, 1024 * noise(k, 2));
    BENCHMARK(bin_pixels, float, y);
}
