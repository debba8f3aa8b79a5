#include "../harness.h"

enum { N = 100000, TAPS = 128 };
static float x[N], wanted[N], residue[N];

static void cancel(void) {
    float w[TAPS] = {0};
    for (int n = TAPS; n < N; n++) {
        float *u = x + n - TAPS + 1, echo = 0, power = 0;
        for (int k = 0; k < TAPS; k++)
            echo += w[k] * u[k], power += u[k] * u[k];
        residue[n] = wanted[n] - echo;
        float step = 0.1f * residue[n] / (power + 0.001f);
        for (int k = 0; k < TAPS; k++)
            w[k] += step * u[k];
    }
}

int main(void) {
    FILL(float, x, noise(k, 1) - 0.5f);
    FILL(float, wanted, noise(k, 2) - 0.5f);
    BENCHMARK(cancel, float, residue);
}
