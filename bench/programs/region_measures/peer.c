#include "../harness.h"

enum { N = 2000 * 2000, REGIONS = 500 };
static float x[N], labels[N], measures[REGIONS][3];

static void measure(void) {
    float area[REGIONS] = {0}, total[REGIONS] = {0}, peak[REGIONS] = {0};
#pragma omp parallel for reduction(+ : area, total) reduction(max : peak)
    for (int p = 0; p < N; p++) {
        int k = labels[p];
        area[k] += 1;
        total[k] += x[p];
        peak[k] = maxf(peak[k], x[p]);
    }
    for (int k = 0; k < REGIONS; k++)
        measures[k][0] = area[k], measures[k][1] = total[k], measures[k][2] = peak[k];
}

int main(void) {
    FILL(float, x, noise(k, 1));
    FILL(float, labels, floor(REGIONS * noise(k, 2)));
    BENCHMARK(measure, float, measures);
}
