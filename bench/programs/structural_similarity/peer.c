#include "../harness.h"

enum { M = 1000, N = 1200 };
static float x[M][N], y[M][N], map[M - 6][N - 6];

static void similarity(void) {
#pragma omp parallel for
    for (int i = 0; i < M - 6; i++)
#pragma omp simd
        for (int j = 0; j < N - 6; j++) {
            float sx = 0, sy = 0, sxx = 0, syy = 0, sxy = 0;
#pragma GCC unroll 7
            for (int m = 0; m < 7; m++)
#pragma GCC unroll 7
                for (int n = 0; n < 7; n++) {
                    float a = x[i + m][j + n], b = y[i + m][j + n];
                    sx += a, sy += b, sxx += a * a, syy += b * b, sxy += a * b;
                }
            float mx = sx / 49, my = sy / 49;
            map[i][j] = (2 * mx * my + 0.01f) * (2 * (sxy / 49 - mx * my) + 0.03f) /
                        ((mx * mx + my * my + 0.01f) * ((sxx + syy) / 49 - mx * mx - my * my + 0.03f));
        }
}

int main(void) {
    FILL(float, x, noise(k, 1));
    FILL(float, y, noise(k, 1) + noise(k, 2));
    BENCHMARK(similarity, float, map);
}
