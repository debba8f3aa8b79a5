#include "../harness.h"

enum { N = 256, SEARCH = 5, PATCH = 2, PAD = SEARCH + PATCH };
static float x[N][N], padded[N + 2 * PAD][N + 2 * PAD], y[N][N];

static void denoise(void) {
    for (int i = -PAD; i < N + PAD; i++)
        for (int j = -PAD; j < N + PAD; j++)
            padded[i + PAD][j + PAD] = x[mirror(i, N)][mirror(j, N)];
#pragma omp parallel for
    for (int i = PAD; i < N + PAD; i++)
        for (int j = PAD; j < N + PAD; j++) {
            float total = 0, weights = 0;
            for (int dy = -SEARCH; dy <= SEARCH; dy++)
                for (int dx = -SEARCH; dx <= SEARCH; dx++) {
                    float distance = 0;
                    for (int m = -PATCH; m <= PATCH; m++)
                        for (int n = -PATCH; n <= PATCH; n++) {
                            float step = padded[i + m][j + n] - padded[i + dy + m][j + dx + n];
                            distance += step * step;
                        }
                    total += expf(-distance) * padded[i + dy][j + dx];
                    weights += expf(-distance);
                }
            y[i - PAD][j - PAD] = total / weights;
        }
}

int main(void) {
    FILL(float, x, noise(k, 1));
    BENCHMARK(denoise, float, y);
}
