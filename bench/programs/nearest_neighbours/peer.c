#include "../harness.h"

enum { QUERIES = 1000, KNOWN = 1500, K = 128 };
static float queries[QUERIES][K], known[KNOWN][K], best[QUERIES];

static void nearest(void) {
#pragma omp parallel for
    for (int i = 0; i < QUERIES; i++) {
        float lowest = 1e30f;
        for (int j = 0; j < KNOWN; j++) {
            float distance = 0;
            for (int k = 0; k < K; k++)
                distance += (queries[i][k] - known[j][k]) * (queries[i][k] - known[j][k]);
            lowest = minf(lowest, distance);
        }
        best[i] = lowest;
    }
}

int main(void) {
    FILL(float, queries, noise(k, 1));
    FILL(float, known, noise(k, 20));
    BENCHMARK(nearest, float, best);
}
