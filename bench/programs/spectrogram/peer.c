// link: -lfftw3f
#include "../harness.h"

#include <fftw3.h>

enum { N = 512, HOP = 160, FRAMES = 6000, BINS = N / 2 + 1 };
static float x[1000000], window[N], power[FRAMES][BINS];
static fftwf_plan plan;

static void spectrogram(void) {
#pragma omp parallel for
    for (int f = 0; f < FRAMES; f++) {
        _Alignas(64) float frame[N];
        _Alignas(64) fftwf_complex spectrum[BINS];
        for (int k = 0; k < N; k++)
            frame[k] = x[f * HOP + k] * window[k];
        fftwf_execute_dft_r2c(plan, frame, spectrum);
        for (int k = 0; k < BINS; k++)
            power[f][k] = logf(spectrum[k][0] * spectrum[k][0] + spectrum[k][1] * spectrum[k][1] + 0.001f);
    }
}

int main(void) {
    plan = fftwf_plan_dft_r2c_1d(N, fftwf_alloc_real(N), fftwf_alloc_complex(BINS), FFTW_MEASURE);
    FILL(float, x, noise(k, 1) - 0.5);
    FILL(float, window, 0.5 - 0.5 * cos(2 * M_PI * k / N));
    BENCHMARK(spectrogram, float, power);
}
