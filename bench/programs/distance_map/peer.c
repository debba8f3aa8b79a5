#include "../harness.h"

enum { M = 1500, N = 2000 };
static float x[M][N];
static int d[M][N];

static void distances(void) {
#pragma omp parallel for
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++)
            d[i][j] = 10000 * (x[i][j] < 0.998f);
    for (int i = 1; i < M; i++)
        for (int j = 1; j < N; j++)
            d[i][j] = mini(d[i][j], mini(d[i - 1][j], d[i][j - 1]) + 1);
    for (int i = M - 2; i >= 0; i--)
        for (int j = N - 2; j >= 0; j--)
            d[i][j] = mini(d[i][j], mini(d[i + 1][j], d[i][j + 1]) + 1);
}

int main(void) {
    FILL(float, x, noise(k, 1));
    BENCHMARK(distances, int, d);
}
