package opencl_test

import (
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/device/gpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/gputest"
	"github.com/blazar-lang/blazar/internal/device/gpu/opencl"
)

func TestConstantsAreThoseOfTheHeader(t *testing.T) {
	if n := gputest.CheckConstants(t, "api.go", "CL/opencl.h", "-DCL_TARGET_OPENCL_VERSION=120"); n < 30 {
		t.Errorf("only %d constants were checked", n)
	}
}

func TestRejectsBrokenSourceAndBinary(t *testing.T) {
	d, err := gpu.First(true, opencl.Find)
	gputest.Need(t, err)
	if _, err := d.Build("__kernel void f() { nonsense; }"); err == nil || !strings.Contains(err.Error(), "nonsense") {
		t.Errorf("got %v, want the compiler's log", err)
	}
	if _, err := d.Load([]byte("this is no binary of any device")); err == nil {
		t.Error("text is accepted as a binary")
	}
}
