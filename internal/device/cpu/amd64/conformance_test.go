package amd64

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen/targettest"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
)

func TestConformance(t *testing.T) {
	for _, target := range []Target{{}, {AVX512: true}} {
		t.Run(target.Machine().Name, func(t *testing.T) {
			if exec.Available && target.Runs() {
				targettest.Run(t, target)
			} else {
				targettest.Compile(t, target)
			}
		})
	}
}
