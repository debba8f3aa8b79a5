#include "../harness.h"

enum { N = 3000, R = 20, STRIP = 750 };
static float x[N][N], y[N][N];


static void running_mean(void) {
#pragma omp parallel for
    for (int left = 0; left < N; left += STRIP) {
        float total[STRIP] = {0};
        for (int i = -R; i <= R; i++)
            for (int j = 0; j < STRIP; j++)
                total[j] += x[clamped(i, N)][left + j];
        for (int i = 0; i < N; i++)
            for (int j = 0; j < STRIP; j++) {
                y[i][left + j] = total[j] / (2 * R + 1);
                total[j] += x[clamped(i + R + 1, N)][left + j] - x[clamped(i - R, N)][left + j];
            }
    }
}

int main(void) {
    FILL(float, x, noise(k, 1));
    BENCHMARK(running_mean, float, y);
}
