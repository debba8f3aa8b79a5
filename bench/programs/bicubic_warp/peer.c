#include "../harness.h"

enum { N = 1000 };
static float x[N][N][3], y[N][N][3];

static inline float cubic(float distance) {
    float t = fabsf(distance);
    return t < 1 ? (1.5f * t - 2.5f) * t * t + 1 : ((-0.5f * t + 2.5f) * t - 4) * t + 2;
}


static void warp(void) {
    const float c = 0.9921875f, s = 0.125f;
#pragma omp parallel for
    for (int row = 0; row < N; row++)
        for (int column = 0; column < N; column++) {
            float u = row * c - column * s + 50, v = row * s + column * c - 50, across[4], total[3] = {0};
            int i = floorf(u), j = floorf(v);
            for (int n = 0; n < 4; n++)
                across[n] = cubic(v - (j + n - 1));
            for (int m = -1; m <= 2; m++) {
                float down = cubic(u - (i + m));
                for (int n = 0; n < 4; n++)
                    for (int k = 0; k < 3; k++)
                        total[k] += down * across[n] * x[clamped(i + m, N)][clamped(j + n - 1, N)][k];
            }
            memcpy(y[row][column], total, sizeof total);
        }
}

int main(void) {
    FILL(float, x, noise(k, 1));
    BENCHMARK(warp, float, y);
}
