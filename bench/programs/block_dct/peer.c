#include "../harness.h"

enum { M = 1200, N = 1600 };
static float x[M][N], y[M][N], basis[8][8];

static void block_dct(void) {
#pragma omp parallel for
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++) {
            float total = 0;
            for (int m = 0; m < 8; m++)
                for (int n = 0; n < 8; n++)
                    total += basis[i % 8][m] * basis[j % 8][n] * x[i / 8 * 8 + m][j / 8 * 8 + n];
            y[i][j] = total / (1 + i % 8 + j % 8);
        }
}

int main(void) {
    FILL(float, basis, cos(k / 8 * (2 * (k % 8) + 1) * M_PI / 16) / 2);
    FILL(float, x, noise(k, 1) - 0.5);
    BENCHMARK(block_dct, float, y);
}
