#include "../harness.h"

enum { M = 1080, N = 1920 };
static uint8_t frame[M][3 * N];
static float y[M][N][3];
float exponent = 2.2f, knee = 0.4f, peak = 10, saturation = 1.25f;

static void expand(void) {
#pragma omp parallel for firstprivate(exponent, knee, peak, saturation)
    for (int i = 0; i < M; i++) {
        float linear[3 * N];
        for (int k = 0; k < 3 * N; k++)
            linear[k] = powf(frame[i][k] / 255.0f, exponent);
        for (int j = 0; j < N; j++) {
            const float *rgb = &linear[3 * j];
            float luminance = 0.2126f * rgb[0] + 0.7152f * rgb[1] + 0.0722f * rgb[2] + 1e-6f;
            float excess = maxf(luminance - knee, 0);
            float boosted = peak * (luminance + 3 * excess * excess);
            for (int c = 0; c < 3; c++)
                y[i][j][c] = ((rgb[c] / luminance - 1) * saturation + 1) * boosted;
        }
    }
}

int main(void) {
    FILL(uint8_t, frame, 256 * noise(k, 1));
    BENCHMARK(expand, float, y);
}
