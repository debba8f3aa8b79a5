#include "../harness.h"

enum { N = 3000 * 3000 };
static float x[N], y[N];

static void threshold(void) {
#pragma omp parallel for
    for (int k = 0; k < N; k++)
        y[k] = x[k] < 0.5f ? 0 : x[k];
}

int main(void) {
    FILL(float, x, noise(k, 1));
    BENCHMARK(threshold, float, y);
}
