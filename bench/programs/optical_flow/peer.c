#include "../harness.h"

enum { M = 480, N = 640, ROUNDS = 20 };
typedef float grid[M][N];
static grid ix, iy, it, ua, va, ub, vb;

static inline void update(grid u2, grid v2, int i, int j, float mu, float mv) {
    float step = (ix[i][j] * mu + iy[i][j] * mv + it[i][j]) / (0.5f + ix[i][j] * ix[i][j] + iy[i][j] * iy[i][j]);
    u2[i][j] = mu - ix[i][j] * step;
    v2[i][j] = mv - iy[i][j] * step;
}

static inline float around(grid x, int i, int j) { return (x[i - 1][j] + x[i + 1][j] + x[i][j - 1] + x[i][j + 1]) / 4; }

static void round_of(grid u2, grid v2, grid u, grid v) {
#pragma omp parallel for
    for (int i = 0; i < M; i++) {
        int edge = i == 0 || i == M - 1;
        for (int j = 0; j < N; j += edge ? 1 : N - 1)
            update(u2, v2, i, j, 0, 0);
        if (edge)
            continue;
#pragma omp simd
        for (int j = 1; j < N - 1; j++)
            update(u2, v2, i, j, around(u, i, j), around(v, i, j));
    }
}

static void flow(void) {
    memset(ua, 0, sizeof ua);
    memset(va, 0, sizeof va);
    for (int round = 0; round < ROUNDS; round += 2) {
        round_of(ub, vb, ua, va);
        round_of(ua, va, ub, vb);
    }
}

int main(void) {
    FILL(float, ix, noise(k, 1) - 0.5);
    FILL(float, iy, noise(k, 2) - 0.5);
    FILL(float, it, noise(k, 3) - 0.5);
    BENCHMARK(flow, float, ua);
}
