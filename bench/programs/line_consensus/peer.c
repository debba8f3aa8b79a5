#include "../harness.h"

enum { N = 20000, TRIALS = 1000 };
static float x[N], y[N], support[TRIALS];

static void consensus(void) {
#pragma omp parallel for
    for (int t = 0; t < TRIALS; t++) {
        int p = 37 * t % N, q = (91 * t + 5) % N, near = 0;
        float a = y[q] - y[p], b = x[p] - x[q], offset = -(a * x[p] + b * y[p]);
        for (int k = 0; k < N; k++)
            near += fabsf(a * x[k] + b * y[k] + offset) < 1.f / 32;
        support[t] = near;
    }
}

int main(void) {
    FILL(float, x, noise(k, 1));
    FILL(float, y, noise(k, 2));
    BENCHMARK(consensus, float, support);
}
