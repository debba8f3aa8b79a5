#include "../harness.h"

enum { N = 200, SIDE = 256 };
static float volume[N][N][N], y[SIDE][SIDE];

static void project(void) {
#pragma omp parallel for
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) {
            float brightest = 0;
            for (int t = 0; t < N; t++)
                brightest = maxf(brightest, volume[(int)(0.625f * i + 0.125f * t)][(int)(0.5f * j + 0.25f * t)][(int)(0.875f * t + 0.0625f * j)]);
            y[i][j] = brightest;
        }
}

int main(void) {
    FILL(float, volume, noise(k, 1));
    BENCHMARK(project, float, y);
}
