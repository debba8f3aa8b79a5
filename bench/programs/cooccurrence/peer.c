#include "../harness.h"

enum { N = 3000, LEVELS = 64 };
static float x[N][N];
static int pairs[LEVELS][LEVELS];

static void cooccurrence(void) {
    memset(pairs, 0, sizeof pairs);
#pragma omp parallel for reduction(+ : pairs)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N - 1; j++)
            pairs[(int)(LEVELS * x[i][j])][(int)(LEVELS * x[i][j + 1])]++;
}

int main(void) {
    FILL(float, x, noise(k, 1));
    BENCHMARK(cooccurrence, int, pairs);
}
