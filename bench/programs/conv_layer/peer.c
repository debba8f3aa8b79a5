#include "../harness.h"

enum { M = 128, N = 128, K = 16, OUTPUTS = 32 };
static float x[M][N][K], weights[OUTPUTS][9][K], y[M - 2][N - 2][OUTPUTS];

static void layer(void) {
#pragma omp parallel for
    for (int i = 0; i < M - 2; i++)
        for (int j = 0; j < N - 2; j++)
            for (int o = 0; o < OUTPUTS; o++) {
                float total = 0;
                for (int m = 0; m < 3; m++)
                    for (int n = 0; n < 3; n++)
                        for (int c = 0; c < K; c++)
                            total += x[i + m][j + n][c] * weights[o][3 * m + n][c];
                y[i][j][o] = maxf(total, 0);
            }
}

int main(void) {
    FILL(float, x, noise(k, 1) - 0.5);
    FILL(float, weights, noise(k, 2) - 0.5);
    BENCHMARK(layer, float, y);
}
