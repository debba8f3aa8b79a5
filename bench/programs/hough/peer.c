#include "../harness.h"

enum { M = 720, N = 1280, SLOPES = 128 };
static float edges[M][N], slopes[SLOPES], votes[SLOPES][M + 2 * N];

static void hough(void) {
    memset(votes, 0, sizeof votes);
#pragma omp parallel for reduction(+ : votes)
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++)
            if (edges[i][j])
                for (int s = 0; s < SLOPES; s++)
                    votes[s][(int)(i - slopes[s] * j + N)] += 1;
}

int main(void) {
    FILL(float, edges, noise(k, 1) > 0.96);
    FILL(float, slopes, (k - 64) / 64.0);
    BENCHMARK(hough, float, votes);
}
