package opt_test

import (
	"slices"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// optimised runs the neutral passes on a function of a length and an array, which returns another array.
func optimised(t *testing.T, exact bool, body func(b *ir.Builder, n, x *ir.Value) *ir.Value) (*ir.Func, []ir.Remark) {
	t.Helper()
	m := &ir.Module{ExactFailures: exact}
	b := ir.NewBuilder(m.NewFunc("f", ir.BufferOf(array.Int32)))
	n := b.BoundedParam(ir.I32, ir.Range{Min: 0, Max: array.MaxNumbers})
	b.Finish(body(b, n, b.View(b.Param(ir.BufferOf(array.Int32)), n)))
	remarks, err := opt.Run(m, opt.Neutral, opt.Options{Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	return b.Func, remarks
}

func TestStoresStayInFrontOfAnAllocationThatMayFailInTry(t *testing.T) {
	for exact, want := range map[bool]ir.Op{false: ir.OpAlloc, true: ir.OpStore} {
		f, _ := optimised(t, exact, func(b *ir.Builder, n, x *ir.Value) *ir.Value {
			b.Each(n, ir.Auto, func(i *ir.Value) { b.Store(b.At(x, ir.Inside, i), i) })
			y := b.View(b.Alloc(array.Int32, false, n, n), n)
			b.Each(n, ir.Auto, func(i *ir.Value) { b.Store(b.At(y, ir.Inside, i), b.Load(b.At(x, ir.Inside, i))) })
			return y.Args[0]
		})
		if first := f.Body.Find(func(v *ir.Value) bool { return v.Op == ir.OpAlloc || v.Op == ir.OpStore }); first.Op != want {
			t.Errorf("with exact failures %v, %s comes first:\n%s", exact, first.Op, f)
		}
	}
}

func TestAnElementThatALoopMayNotStoreStaysZeroed(t *testing.T) {
	f, _ := optimised(t, false, func(b *ir.Builder, n, x *ir.Value) *ir.Value {
		y := b.View(b.Alloc(array.Int32, true, b.Int(1)))
		b.Each(n, ir.Parallel, func(i *ir.Value) {
			b.When(b.Eq(i, b.Int(7)), func() { b.Store(b.At(y, ir.Inside), b.Load(b.At(x, ir.Inside, i))) })
		})
		return y.Args[0]
	})
	if f.Body.Find(func(v *ir.Value) bool { return v.Op == ir.OpAlloc && v.Int != 0 }) == nil {
		t.Errorf("the array is not zeroed:\n%s", f)
	}
}

func TestThousandsOfStoresAreNotComparedInPairs(t *testing.T) {
	const stores = 5000
	_, remarks := optimised(t, false, func(b *ir.Builder, n, x *ir.Value) *ir.Value {
		b.Each(b.Min(n, b.Int(1000)), ir.Auto, func(i *ir.Value) {
			for k := range stores {
				b.Store(b.At(x, ir.Safe, b.AddInt(b.MulInt(i, stores), k)), i)
			}
		})
		return x.Args[0]
	})
	if !slices.ContainsFunc(remarks, func(r ir.Remark) bool { return r.Text == "serial: it has too many accesses to compare" }) {
		t.Errorf("the remarks are %v", remarks)
	}
}

func TestBuffersWithLongHistoriesAreTakenToAlias(t *testing.T) {
	for choices, want := range map[int]bool{5: false, 1000: true} {
		b := ir.NewBuilder((&ir.Module{}).NewFunc("f"))
		n := b.Param(ir.I32)
		buffers := [2]*ir.Value{b.Param(ir.BufferOf(array.Int32)), b.Param(ir.BufferOf(array.Int32))}
		for k := range choices {
			buffers[k%2] = b.Select(b.Eq(n, b.Int(k)), b.Alloc(array.Int32, true, n), buffers[k%2])
		}
		b.Finish()
		if got := opt.NewAliases(b.Func).May(buffers[0], buffers[1]); got != want {
			t.Errorf("after %d choices the answer is %v", choices, got)
		}
	}
}
