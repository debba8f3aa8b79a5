#include "../harness.h"

enum { N = 512, ROUNDS = 30 };
static float b[N][N], x[N][N], r[N][N], q[N][N];

static inline float apply(const float *up, const float *row, const float *down, int left, int j, int right) {
    float corners = up[left] + up[right] + down[left] + down[right];
    return row[j] - 0.75f * (0.5f * corners + up[j] + down[j] + row[left] + row[right] - 6 * row[j]);
}

static void diffuse(void) {
    memset(x, 0, sizeof x);
    memcpy(r, b, sizeof r);
    for (int round = 0; round < ROUNDS; round++) {
        float rr = 0, rq = 0;
#pragma omp parallel for reduction(+ : rr, rq)
        for (int i = 0; i < N; i++) {
            const float *up = r[circular(i - 1, N)], *down = r[circular(i + 1, N)];
            q[i][0] = apply(up, r[i], down, N - 1, 0, 1);
            for (int j = 1; j < N - 1; j++)
                q[i][j] = apply(up, r[i], down, j - 1, j, j + 1);
            q[i][N - 1] = apply(up, r[i], down, N - 2, N - 1, 0);
            for (int j = 0; j < N; j++) {
                rr += r[i][j] * r[i][j];
                rq += r[i][j] * q[i][j];
            }
        }
        float alpha = rr / rq;
#pragma omp parallel for
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) {
                x[i][j] += alpha * r[i][j];
                r[i][j] -= alpha * q[i][j];
            }
    }
}

int main(void) {
    FILL(float, b, noise(k, 1) - 0.5);
    BENCHMARK(diffuse, float, x);
}
