#include "../harness.h"

enum { N = 3000 * 3000 };
static uint8_t x[N], y[N];

static void equalise(void) {
    int counts[256] = {0};
#pragma omp parallel for reduction(+ : counts)
    for (int k = 0; k < N; k++)
        counts[x[k]]++;
    uint8_t levels[256];
    for (int level = 0, total = 0; level < 256; level++)
        levels[level] = (double)(total += counts[level]) / N * 255;
#pragma omp parallel for
    for (int k = 0; k < N; k++)
        y[k] = levels[x[k]];
}

int main(void) {
    FILL(uint8_t, x, 256 * noise(k, 1));
    BENCHMARK(equalise, uint8_t, y);
}
