package arm64

import (
	"testing"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen/targettest"
	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
)

func TestConformance(t *testing.T) {
	if !exec.Available || !(Target{}).Runs() {
		t.Skip("this machine cannot run NEON code; use GOARCH=arm64 go test -exec qemu-aarch64")
	}
	targettest.Run(t, Target{})
}
