#include "../harness.h"

enum { N = 2000 };
static float gx[N][N], gy[N][N], strength[N + 2][N + 2], y[N][N];

static void thin_edges(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            strength[i + 1][j + 1] = sqrtf(gx[i][j] * gx[i][j] + gy[i][j] * gy[i][j]);
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            float direction = atan2f(gy[i][j], gx[i][j]), own = strength[i + 1][j + 1];
            int down = roundf(sinf(direction)), right = roundf(cosf(direction));
            y[i][j] = own >= maxf(strength[i + 1 + down][j + 1 + right], strength[i + 1 - down][j + 1 - right]) ? own : 0;
        }
}

int main(void) {
    FILL(float, gx, noise(k, 1) - 0.5);
    FILL(float, gy, noise(k, 2) - 0.5);
    BENCHMARK(thin_edges, float, y);
}
