#include "../harness.h"

enum { K = 20, N = 1000 * 1000 };
static uint16_t frames[K][N], y[K][N];
static float dark[N], gain[N];

static void correct(void) {
    for (int k = 0; k < K; k++)
#pragma omp parallel for
        for (int p = 0; p < N; p++)
            y[k][p] = (int)minf(maxf((frames[k][p] - dark[p]) / gain[p], 0), 65535);
}

int main(void) {
    FILL(uint16_t, frames, 4096 * noise(k, 1));
    FILL(float, dark, 128 * noise(k, 2));
    FILL(float, gain, 0.5f + noise(k, 3));
    BENCHMARK(correct, uint16_t, y);
}
