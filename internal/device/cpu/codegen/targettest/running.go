package targettest

import (
	"errors"
	"io"
	"runtime"
	"runtime/pprof"
	"slices"
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/ir"
)

// testArguments passes more than any convention has registers for, with rubbish in the unused bits.
func (s *suite) testArguments(t *testing.T) {
	types := slices.Repeat([]ir.Type{ir.Bool, ir.I32, ir.I64, ir.F32, ir.F64}, 40)
	module := &ir.Module{}
	outer, inner := module.NewFunc("outer", types...), module.NewFunc("inner", types...)
	for _, f := range module.Funcs {
		b := ir.NewBuilder(f)
		var values []*ir.Value
		for _, typ := range types {
			values = append(values, b.Param(typ))
		}
		if f == outer {
			values = b.EmitCall(ir.OpExit, types, 0, nil, b.Call(inner, values...)...)
		}
		b.Finish(slices.Concat(values[5:], values[:5])...)
	}
	program := s.load(t, module)
	args, results := make([]uint64, len(types)), make([]uint64, len(types))
	for k := range args {
		args[k] = uint64(k+1) * 0x9e3779b97f4a7c15
	}
	for fn, rotation := range []int{10, 5} {
		if err := s.thread.Call(program, fn, args, results, func(int, []uint64) error { return nil }); err != nil {
			t.Fatal(err)
		}
		for k, typ := range types {
			if got, want := ir.Bits(results[k]).Canonical(typ), ir.Bits(args[(k+rotation)%len(args)]).Canonical(typ); got != want {
				t.Fatalf("result %d of %s is %#x, want %#x", k, module.Funcs[fn].Name, got, want)
			}
		}
	}
}

// triangle adds to a module a function that sums the numbers up to n by recursion, with a buffer in its frame.
func triangle(module *ir.Module, name string, frameBytes int64) {
	f := module.NewFunc(name, ir.I64)
	b := ir.NewBuilder(f)
	n, zero := b.Param(ir.I64), b.Zero(ir.I64)
	local := b.Emit(ir.OpStack, ir.BufferOf(ir.I64.Storage()), frameBytes, nil)
	b.Emit(ir.OpWrite, ir.Void, 0, nil, local, zero, n)
	b.Finish(b.If(b.Eq(n, zero),
		func() []*ir.Value { return []*ir.Value{zero} },
		func() []*ir.Value {
			rest := b.Call(f, b.AddInt(n, -1))[0]
			return []*ir.Value{b.Add(rest, b.Emit(ir.OpRead, ir.I64, 0, nil, local, zero))}
		})...)
}

func (s *suite) testRecursion(t *testing.T) {
	module := &ir.Module{}
	triangle(module, "slim", 8)
	triangle(module, "stout", 1<<24+4104)
	program, result := s.load(t, module), []uint64{0}

	var overflow *exec.OverflowError
	if err := s.thread.Call(program, 1, []uint64{1 << 40}, result, nil); !errors.As(err, &overflow) || overflow.Func.Name != "stout" {
		t.Errorf("endless recursion gave %v, want an overflow in stout", err)
	}
	if err := s.thread.Call(program, 1, []uint64{5}, result, nil); err != nil || result[0] != 15 {
		t.Errorf("recursion with large frames gave %d, %v", result[0], err)
	}
	const depth = 200_000
	if err := s.thread.Call(program, 0, []uint64{depth}, result, nil); err != nil || result[0] != depth*(depth+1)/2 {
		t.Errorf("deep recursion gave %d, %v", result[0], err)
	}
}

// testInterruption also shows that the collector and the profiler's signals get along with a long call.
func (s *suite) testInterruption(t *testing.T) {
	module := &ir.Module{}
	b := ir.NewBuilder(module.NewFunc("spin"))
	b.EmitCall(ir.OpExit, nil, 0, nil)
	b.Loop(nil, func([]*ir.Value) []*ir.Value {
		b.Emit(ir.OpPoll, ir.Void, 0, nil)
		return nil
	})
	program := s.load(t, module)
	thread, err := exec.NewThread()
	if err != nil {
		t.Fatal(err)
	}
	defer thread.Release()
	if pprof.StartCPUProfile(io.Discard) == nil { // unless the test itself is being profiled
		defer pprof.StopCPUProfile()
	}

	started, ended := make(chan struct{}), make(chan error)
	go func() {
		ended <- thread.Call(program, 0, nil, nil, func(int, []uint64) error { close(started); return nil })
	}()
	<-started
	for range 5 {
		time.Sleep(10 * time.Millisecond)
		runtime.GC()
		runtime.Stack(make([]byte, 1<<16), true)
	}
	thread.Interrupt()
	if err := <-ended; !errors.Is(err, exec.ErrInterrupted) {
		t.Errorf("the call ended with %v", err)
	}
}

// testReentry calls native code from a service, deeply enough to move Go's stack under the waiting calls.
func (s *suite) testReentry(t *testing.T) {
	module := &ir.Module{}
	b := ir.NewBuilder(module.NewFunc("ask", ir.I64))
	n := b.Param(ir.I64)
	b.Finish(b.Add(n, b.EmitCall(ir.OpExit, []ir.Type{ir.I64}, 0, nil, n)[0]))
	program := s.load(t, module)

	var serve exec.Service
	serve = func(_ int, slots []uint64) error {
		if slots[0] == 0 {
			runtime.GC()
			return nil
		}
		thread, err := exec.NewThread()
		if err != nil {
			return err
		}
		defer thread.Release()
		return thread.Call(program, 0, []uint64{slots[0] - 1}, slots[:1], serve)
	}
	slots := []uint64{41}
	if err := serve(0, slots); err != nil || slots[0] != 40*41/2 {
		t.Errorf("got %d, %v", slots[0], err)
	}
}
