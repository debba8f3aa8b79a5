#include "../harness.h"

enum { N = 500 };
static double matrix[N][N], a[N][N];

static void eliminate(void) {
    memcpy(a, matrix, sizeof a);
    for (int k = 0; k < N - 1; k++)
#pragma omp parallel for
        for (int i = k + 1; i < N; i++) {
            double factor = a[i][k] /= a[k][k];
            for (int j = k + 1; j < N; j++)
                a[i][j] -= factor * a[k][j];
        }
}

int main(void) {
    FILL(double, matrix, noise(k, 1) - 0.5 + 30 * (k / N == k % N));
    BENCHMARK(eliminate, double, a);
}
