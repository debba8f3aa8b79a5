#include "../harness.h"

enum { N = 512, STEPS = 60 };
typedef float grid[N][N];
static grid u0, v0, ua, va, ub, vb;

static inline void react(grid u2, grid v2, grid u, grid v, int i, int left, int j, int right) {
    int up = circular(i - 1, N), down = circular(i + 1, N);
    float lu = u[up][j] + u[down][j] + u[i][left] + u[i][right] - 4 * u[i][j];
    float lv = v[up][j] + v[down][j] + v[i][left] + v[i][right] - 4 * v[i][j];
    float rate = u[i][j] * v[i][j] * v[i][j];
    u2[i][j] = u[i][j] + 0.16f * lu - rate + 0.035f * (1 - u[i][j]);
    v2[i][j] = v[i][j] + 0.08f * lv + rate - 0.1f * v[i][j];
}

static void advance(grid u2, grid v2, grid u, grid v) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
        react(u2, v2, u, v, i, N - 1, 0, 1);
#pragma omp simd
        for (int j = 1; j < N - 1; j++)
            react(u2, v2, u, v, i, j - 1, j, j + 1);
        react(u2, v2, u, v, i, N - 2, N - 1, 0);
    }
}

static void simulate(void) {
    for (int step = 0; step < STEPS; step += 2) {
        advance(ua, va, step ? ub : u0, step ? vb : v0);
        advance(ub, vb, ua, va);
    }
}

int main(void) {
    FILL(float, u0, noise(k, 1));
    FILL(float, v0, noise(k, 2) / 2);
    BENCHMARK(simulate, float, vb);
}
