#include "../harness.h"

enum { FRAMES = 6000, ORDER = 16 };
static float x[1000000], c[FRAMES][ORDER + 1];

static void predictors(void) {
#pragma omp parallel for
    for (int t = 0; t < FRAMES; t++) {
        float *w = x + t * 160, r[ORDER + 1] = {0}, a[ORDER + 1] = {1}, old[ORDER + 1];
        for (int k = 0; k <= ORDER; k++)
            for (int n = 0; n < 400 - k; n++)
                r[k] += w[n] * w[n + k];
        float energy = r[0];
        for (int i = 1; i <= ORDER; i++) {
            float total = r[i];
            for (int j = 1; j < i; j++)
                total += a[j] * r[i - j];
            float reflection = -total / energy;
            memcpy(old, a, sizeof a);
            for (int j = 1; j < i; j++)
                a[j] = old[j] + reflection * old[i - j];
            a[i] = reflection;
            energy *= 1 - reflection * reflection;
        }
        memcpy(c[t], a, sizeof a);
    }
}

int main(void) {
    FILL(float, x, noise(k, 1) - 0.5f);
    BENCHMARK(predictors, float, c);
}
