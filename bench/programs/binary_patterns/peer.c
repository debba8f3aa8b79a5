#include "../harness.h"

enum { N = 2000 };
static float x[N][N];
static int counts[256];

static void patterns(void) {
    static const int down[] = {-1, -1, -1, 0, 1, 1, 1, 0}, across[] = {-1, 0, 1, 1, 1, 0, -1, -1};
    memset(counts, 0, sizeof counts);
#pragma omp parallel for reduction(+ : counts)
    for (int i = 1; i < N - 1; i++) {
        int codes[N] = {0};
        for (int j = 1; j < N - 1; j++)
            for (int k = 0; k < 8; k++)
                codes[j] += (x[i + down[k]][j + across[k]] >= x[i][j]) << k;
        for (int j = 1; j < N - 1; j++)
            counts[codes[j]]++;
    }
}

int main(void) {
    FILL(float, x, noise(k, 1));
    BENCHMARK(patterns, int, counts);
}
