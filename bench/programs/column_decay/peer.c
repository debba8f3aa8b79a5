#include "../harness.h"

enum { N = 3000, STRIP = 1500 };
static float x[N][N], y[N][N];

static void decay(void) {
    memcpy(y[0], x[0], sizeof y[0]);
#pragma omp parallel for
    for (int left = 0; left < N; left += STRIP)
        for (int i = 1; i < N; i++)
            for (int j = left; j < left + STRIP; j++)
                y[i][j] = x[i][j] + 0.9f * y[i - 1][j];
}

int main(void) {
    FILL(float, x, noise(k, 1));
    BENCHMARK(decay, float, y);
}
