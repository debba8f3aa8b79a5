#include "../harness.h"

enum { M = 400, N = 500 };
static float x[M][N], y[M][N];

static void median(void) {
#pragma omp parallel for
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++) {
            float window[25];
            int count = 0;
            for (int dy = -2; dy <= 2; dy++)
                for (int dx = -2; dx <= 2; dx++) {
                    float value = x[clamped(i + dy, M)][clamped(j + dx, N)];
                    int k = count++;
                    for (; k > 0 && window[k - 1] > value; k--)
                        window[k] = window[k - 1];
                    window[k] = value;
                }
            y[i][j] = window[12];
        }
}

int main(void) {
    FILL(float, x, noise(k, 1));
    BENCHMARK(median, float, y);
}
