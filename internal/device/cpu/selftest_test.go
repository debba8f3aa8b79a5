package cpu

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/device/cpu/amd64"
	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/ir"
)

func TestSelfTestPasses(t *testing.T) {
	candidates, err := nativeTargets("")
	if err != nil {
		t.Skip(err)
	}
	for _, isa := range candidates {
		if err := SelfTest(isa.Machine().Name); err != nil {
			t.Error(err)
		}
	}
}

func TestSelfTestUsesVectors(t *testing.T) {
	m, err := ir.Parse("selftest.ir", selfTestKernel)
	if err != nil {
		t.Fatal(err)
	}
	code, err := pipeline(newDevice(t, 1))(m)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(code.Remarks(), func(r ir.Remark) bool { return strings.HasPrefix(r.Text, "vectorised") }) {
		t.Errorf("the kernel is not vectorised: %v", code.Remarks())
	}
}

func TestFailedSelfTestFallsBack(t *testing.T) {
	candidates := []codegen.Target{amd64.Target{AVX512: true}, amd64.Target{}}
	for want, verdict := range map[string]error{"avx512": nil, "avx2": errors.New("wrong results")} {
		if got := firstTrusted(candidates, func(string) error { return verdict }).Machine().Name; got != want {
			t.Errorf("after the verdict %v the target is %s, want %s", verdict, got, want)
		}
	}
}

func BenchmarkSelfTest(b *testing.B) {
	isa := newDevice(b, 1).target().ISA.Machine().Name
	for b.Loop() {
		if err := SelfTest(isa); err != nil {
			b.Fatal(err)
		}
	}
}
