#include "../harness.h"

enum { N = 960001, TAPS = 257, OUT = (N - TAPS) / 2 };
static float x[N], taps[TAPS], y[OUT];

static void decimate(void) {
#pragma omp parallel for
    for (int m = 0; m < OUT; m++) {
        float total = 0;
        for (int k = 0; k < TAPS; k++)
            total += taps[k] * x[2 * m + k];
        y[m] = total;
    }
}

int main(void) {
    FILL(float, x, noise(k, 1) - 0.5);
    FILL(float, taps, noise(k, 2) - 0.5);
    BENCHMARK(decimate, float, y);
}
