#include "../harness.h"

enum { N = 1000, SITES = 100 };
static float sites[SITES][2], y[N][N];

static void voronoi(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            float least = 1e30f;
            int nearest = 0;
            for (int s = 0; s < SITES; s++) {
                float distance = (i - sites[s][0]) * (i - sites[s][0]) + (j - sites[s][1]) * (j - sites[s][1]);
                if (distance < least)
                    least = distance, nearest = s;
            }
            y[i][j] = nearest;
        }
}

int main(void) {
    FILL(float, sites, 1024 * noise(k, 1));
    BENCHMARK(voronoi, float, y);
}
