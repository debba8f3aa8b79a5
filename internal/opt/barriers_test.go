package opt_test

import (
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
	"github.com/blazar-lang/blazar/internal/opt"
)

func TestSplitBarriersKeepsMeaning(t *testing.T) {
	irtest.Compare(t, 250, irtest.Options{With: irtest.Barriers}, irtest.After(func(f *ir.Func) {
		opt.Promote(&opt.Context{}, f)
		opt.SplitBarriers(&opt.Context{}, f)
		if f.Body.Find(func(v *ir.Value) bool { return v.IsThreads() || v.Op == ir.OpBarrier }) != nil {
			panic("threads are left")
		}
	}))
}

func splitText(t *testing.T, text string) *ir.Module {
	t.Helper()
	m, err := ir.Parse("test", text)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range m.Funcs {
		opt.SplitBarriers(&opt.Context{}, f)
	}
	return m
}

func TestUniformLoopBecomesPlainControlFlow(t *testing.T) {
	got := splitText(t, `func @tree(%buffer:buffer<float32>) {
		%shared = view %buffer, 64
		for threads %t = 0 until 32 {
			%own = load %shared[%t]
			%twice = mul %t, 2
			scope ^while {
				loop (%stride = 32) {
					%done = eq %stride, 0
					if %done { break ^while }
					barrier
					%at = add %twice, %stride
					%inside = lt %at, 64
					store %shared[%at], %own if %inside
					%half = shr %stride, 1
					yield %half
				}
				unreachable
			}
		}
	}`).String()
	const want = `func @tree(%0:buffer<float32>) {
  %1 = view %0, 64
  %2:buffer<float32> = alloc 1, 32
  %3 = view %2, 1, 32
  for parallel %4 = 0 until 32 {
    %5 = load %1[%4]
    store %3[0, %4], %5
  }
  scope ^0 {
    loop (%6 = 32) {
      %7 = eq %6, 0
      if %7 {
        break ^0
      }
      %8 = shr %6, 1
      for parallel %9 = 0 until 32 {
        %10 = mul %9, 2
        %11 = add %6, %10
        %12 = lt %11, 64
        %13 = load %3[0, %9]
        store %1[%11], %13 if %12
      }
      yield %8
    }
    unreachable
  }
}
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPrivateArrayIsAllocatedOnceForAllThreads(t *testing.T) {
	got := splitText(t, `func @f(%out:buffer<int32>, %k:i32 in [0, 2]) {
		%results = view %out, 8
		for threads %t = 0 until 8 {
			%array:buffer<int32> = alloc 3
			%own = view %array, 3
			store %own[%k], %t
			barrier
			%x = load %own[%k]
			store %results[%t], %x
		}
	}`).String()
	if strings.Count(got, "alloc") != 1 || !strings.Contains(got, "alloc 3, 8") {
		t.Error(got)
	}
}

func TestBarrierLeftInACalleeFails(t *testing.T) {
	code, err := irtest.Reference(splitText(t, "func @f() {\nfor threads %t = 0 until 2 { call @g }\n}\nfunc @g() { barrier }"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := code.Run(t.Context(), &device.Call{}); err == nil || !strings.Contains(err.Error(), "cannot be synchronised") {
		t.Errorf("got %v", err)
	}
}
