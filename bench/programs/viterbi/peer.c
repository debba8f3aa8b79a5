#include "../harness.h"

enum { T = 2000, S = 128 };
static float moves[S][S], scores[T][S], best[T][S], back[T][S];

static void viterbi(void) {
    memcpy(best[0], scores[0], sizeof best[0]);
    for (int t = 1; t < T; t++) {
        float top[S], from[S] = {0};
        for (int j = 0; j < S; j++)
            top[j] = -1;
        for (int i = 0; i < S; i++)
            for (int j = 0; j < S; j++) {
                float score = best[t - 1][i] + moves[i][j];
                from[j] = score > top[j] ? i : from[j];
                top[j] = score > top[j] ? score : top[j];
            }
        for (int j = 0; j < S; j++)
            best[t][j] = top[j] + scores[t][j], back[t][j] = from[j];
    }
}

int main(void) {
    FILL(float, moves, noise(k, 1));
    FILL(float, scores, noise(k, 2));
    BENCHMARK(viterbi, float, back);
}
