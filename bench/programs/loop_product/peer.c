#include "../harness.h"

enum { N = 500 };
static float a[N][N], b[N][N], c[N][N];

static void product(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        memset(c[i], 0, sizeof c[i]);
        for (int k = 0; k < N; k++)
            for (int j = 0; j < N; j++)
                c[i][j] += a[i][k] * b[k][j];
    }
}

int main(void) {
    FILL(float, a, noise(k, 1) - 0.5);
    FILL(float, b, noise(k, 2) - 0.5);
    BENCHMARK(product, float, c);
}
