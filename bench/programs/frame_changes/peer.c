#include "../harness.h"

enum { N = 600 * 600, K = 24 };
static float frames[N][K], y[N];

static void changes(void) {
#pragma omp parallel for
    for (int p = 0; p < N; p++) {
        float total = 0;
        for (int k = 1; k < K; k++)
            total += fabsf(frames[p][k] - frames[p][k - 1]);
        y[p] = total;
    }
}

int main(void) {
    FILL(float, frames, noise(k, 1));
    BENCHMARK(changes, float, y);
}
