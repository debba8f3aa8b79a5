#include "../harness.h"

enum { N = 1000, R = 5, SIDE = 2 * R + 1 };
static float x[N][N], re[SIDE][SIDE], im[SIDE][SIDE], y[N][N];

static void gabor(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        float even[N] = {0}, odd[N] = {0}, row[N + 2 * R];
        for (int m = 0; m < SIDE; m++) {
            const float *from = x[mirror(i + m - R, N)];
            memcpy(row + R, from, sizeof x[0]);
            for (int k = 0; k < R; k++)
                row[k] = from[mirror(k - R, N)], row[N + R + k] = from[mirror(N + k, N)];
            for (int j = 0; j < N; j++)
                for (int n = 0; n < SIDE; n++)
                    even[j] += re[m][n] * row[j + n], odd[j] += im[m][n] * row[j + n];
        }
        for (int j = 0; j < N; j++)
            y[i][j] = sqrtf(even[j] * even[j] + odd[j] * odd[j]);
    }
}

int main(void) {
    FILL(float, x, noise(k, 1));
    FILL(float, re, noise(k, 2) - 0.5f);
    FILL(float, im, noise(k, 3) - 0.5f);
    BENCHMARK(gabor, float, y);
}
