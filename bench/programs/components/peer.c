#include "../harness.h"

enum { N = 1000 };
static float mask[N][N], labels[N * N];
static int parents[N * N];

static int root(int r) {
    while (parents[r] != r)
        parents[r] = parents[parents[r]], r = parents[r];
    return r;
}

static void components(void) {
    for (int k = 0; k < N * N; k++)
        parents[k] = k;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            if (mask[i][j] && j > 0 && mask[i][j - 1])
                parents[i * N + j] = root(i * N + j - 1);
            if (mask[i][j] && i > 0 && mask[i - 1][j]) {
                int above = root((i - 1) * N + j);
                parents[root(i * N + j)] = above;
            }
        }
    for (int k = 0; k < N * N; k++)
        labels[k] = root(k);
}

int main(void) {
    FILL(float, mask, noise(k, 1) > 0.5f);
    BENCHMARK(components, float, labels);
}
