#include "../harness.h"

enum { N = 512, R = 4, ROUNDS = 10 };
static float blurred[N][N], blur[2 * R + 1][2 * R + 1], u[N][N], ratio[N][N];

static inline void filter_row(float *restrict out, float x[N][N], int i) {
    memset(out, 0, N * sizeof(float));
    for (int m = -R; m <= R; m++) {
        const float *from = x[mirror(i + m, N)];
        float row[N + 2 * R];
        memcpy(row + R, from, N * sizeof(float));
        for (int k = 0; k < R; k++)
            row[k] = from[mirror(k - R, N)], row[N + R + k] = from[mirror(N + k, N)];
        for (int j = 0; j < N; j++)
            for (int n = 0; n <= 2 * R; n++)
                out[j] += blur[m + R][n] * row[j + n];
    }
}

static void deconvolve(void) {
    memcpy(u, blurred, sizeof u);
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for
        for (int i = 0; i < N; i++) {
            filter_row(ratio[i], u, i);
            for (int j = 0; j < N; j++)
                ratio[i][j] = blurred[i][j] / (ratio[i][j] + 0.01f);
        }
#pragma omp parallel for
        for (int i = 0; i < N; i++) {
            float gain[N];
            filter_row(gain, ratio, i);
            for (int j = 0; j < N; j++)
                u[i][j] *= gain[j];
        }
    }
}

int main(void) {
    FILL(float, blurred, noise(k, 1));
    FILL(float, blur, noise(k, 2) / 40);
    BENCHMARK(deconvolve, float, u);
}
