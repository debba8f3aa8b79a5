#include "../harness.h"

enum { N = 2048 };
static float x[N][N], y[N][N];

static void lift_columns(int first, float weight) {
#pragma omp parallel for
    for (int i = first; i < N - 1; i += 2)
        for (int j = 0; j < N; j++)
            y[i][j] += weight * (y[i - 1][j] + y[i + 1][j]);
}

static void lift(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        memcpy(y[i], x[i], sizeof y[i]);
        for (int j = 1; j < N - 1; j += 2)
            y[i][j] -= 0.5f * (y[i][j - 1] + y[i][j + 1]);
        for (int j = 2; j < N - 1; j += 2)
            y[i][j] += 0.25f * (y[i][j - 1] + y[i][j + 1]);
    }
    lift_columns(1, -0.5f);
    lift_columns(2, 0.25f);
}

int main(void) {
    FILL(float, x, noise(k, 1));
    BENCHMARK(lift, float, y);
}
