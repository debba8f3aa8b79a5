package amd64

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen/targettest"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
)

func TestConformance(t *testing.T) {
	if !exec.Available || !Runs() {
		t.Skip("this machine cannot run AVX2 code")
	}
	targettest.Run(t, Target{})
}
