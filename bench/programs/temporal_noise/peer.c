#include "../harness.h"

enum { T = 100, M = 400, N = 500 };
static float film[T][M][N], deviation[M][N];

static void temporal_noise(void) {
#pragma omp parallel for
    for (int i = 0; i < M; i++) {
        float average[N] = {0}, spread[N] = {0};
        for (int t = 0; t < T; t++)
            for (int j = 0; j < N; j++)
                average[j] += film[t][i][j] / T;
        for (int t = 0; t < T; t++)
            for (int j = 0; j < N; j++)
                spread[j] += (film[t][i][j] - average[j]) * (film[t][i][j] - average[j]);
        for (int j = 0; j < N; j++)
            deviation[i][j] = sqrtf(spread[j] / T);
    }
}

int main(void) {
    FILL(float, film, noise(k, 1));
    BENCHMARK(temporal_noise, float, deviation);
}
