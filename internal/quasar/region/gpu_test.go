package region_test

import (
	"flag"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/gpu/gputest"
	"github.com/blazar-lang/blazar/internal/quasar/region"
)

// Each kernel takes a C compiler a good part of a second.
var gpuPrograms = flag.Uint64("gpu-programs", 3, "how many random programs to compare on the GPU")

func TestRandomProgramsOnTheGPU(t *testing.T) {
	target, compiled := gputest.Device(t), 0
	for seed := *firstSeed; seed < *firstSeed+*gpuPrograms; seed++ {
		text := randomProgram(seed)
		scalar, policy := []array.Elem{array.Float32, array.Float32, array.Float64}[seed%3], []region.Policy{region.Always, region.EveryLoop}[seed%2]
		want := transcript(t, text, scalar, nil)
		if got := transcript(t, text, scalar, region.New(exactCompiler(target, &compiled), policy)); got != want {
			t.Errorf("seed %d:\n%s\n%s", seed, text, firstDifference(got, want))
		}
	}
	if compiled == 0 {
		t.Error("nothing was compiled")
	}
}
