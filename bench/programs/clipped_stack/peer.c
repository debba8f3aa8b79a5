#include "../harness.h"

enum { K = 9, N = 1000 * 1000 };
static float frames[K][N], y[N];

static void stack(void) {
#pragma omp parallel for
    for (int p = 0; p < N; p++) {
        float mean = 0, spread = 0, total = 0, kept = 0;
        for (int k = 0; k < K; k++)
            mean += frames[k][p];
        mean /= K;
        for (int k = 0; k < K; k++)
            spread += (frames[k][p] - mean) * (frames[k][p] - mean);
        float limit = 1.5f * sqrtf(spread / K);
        for (int k = 0; k < K; k++) {
            float near = fabsf(frames[k][p] - mean) < limit;
            total += near * frames[k][p], kept += near;
        }
        y[p] = total / kept;
    }
}

int main(void) {
    FILL(float, frames, noise(k, 1));
    BENCHMARK(stack, float, y);
}
