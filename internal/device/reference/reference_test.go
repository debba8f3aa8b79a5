package reference_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/ir"
)

func compile(t testing.TB, text string) device.Executable {
	t.Helper()
	m, err := ir.Parse("test", text)
	if err != nil {
		t.Fatal(err)
	}
	code, err := reference.New().Compile(m, device.Options{Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// describe runs code without arguments. It lists what services were given, then the i32 results or the error.
func describe(ctx context.Context, code device.Executable) (text string) {
	defer func() {
		if cause := recover(); cause != nil {
			text = fmt.Sprint(cause)
		}
	}()
	var seen []int64
	record := func(_ int, values []device.Value) ([]device.Value, error) {
		for _, v := range values {
			seen = append(seen, int64(v.Bits))
		}
		return values, nil
	}
	results, err := code.Run(ctx, &device.Call{Handles: map[uintptr]*array.Storage{}, Serve: record})
	if failure, ok := errors.AsType[*device.Failure](err); ok {
		return fmt.Sprintf("%s: %s", failure.Site.Span, failure.Message)
	}
	if err == nil {
		_, err = record(0, results)
	}
	return fmt.Sprint(seen, err)
}

const countDown = `
func @down(%n:i32) -> i32 {
  %done = eq %n, 0
  %r:i32 = if %done { yield 0 } else {
    %m = add %n, -1
    %below:i32 = call @down %m
    %depth = add %below, 1
    yield %depth
  }
  yield %r
}`

var programs = []struct{ name, text, want string }{
	{"carried values trade places at once", `func @f() -> i32, i32 {
		%p:i32, %q:i32 = for auto %i = 0 until 3 (%a = 1, %b = 2) { yield %b, %a }
		yield %p, %q
	}`, "[2 1] <nil>"},
	{"a break leaves several constructs", `func @f() -> i32 {
		%r:i32 = scope ^out {
			loop (%n = 0) {
				for auto %i = 0 until %n {
					%found = eq %i, 3
					if %found { break ^out %n }
				}
				%next = add %n, 1
				yield %next
			}
			unreachable
		}
		yield %r
	}`, "[4] <nil>"},
	{"a variable is zero each time", `func @f() {
		for auto %i = 5 until 7 {
			%v:i32 = var
			%before = get %v
			set %v, %i
			%after = get %v
			%a:i32, %b:i32 = service #0 %before, %after
		}
	}`, "[0 5 0 6] <nil>"},
	{"narrow elements, predicates, poison and atomics", `func @f() -> i32, i32, i32, i32, i32 {
		%b:buffer<int8> = alloc 2, 3
		%v = view %b, 2, 3
		%flat = view %b, 6
		store %v[1, 1], 511
		store %v[9, 9], 1 if false
		%stored = load %flat[4]
		%absent = load %v[9, 9] if false
		%poison = load %v[0, 0]
		%new:i32 = atomic %v[1, 1] (%old) {
			%sum = add %old, 8
			yield %sum
		}
		%none:i32 = atomic %v[9, 9] if false (%unused) { yield 1 }
		yield %stored, %absent, %poison, %new, %none
	}`, "[-1 0 -51 7 0] <nil>"},
	{"a handle resolves to its buffer", `func @f() -> i32 {
		%b:buffer<int32> = alloc zeroed 1
		%h = handle %b
		%same:buffer<int32> = resolve %h
		%v = view %b, 1
		%w = view %same, 1
		store %v[0], 7
		%x = load %w[0]
		yield %x
	}`, "[7] <nil>"},
	{"elementary functions", `func @f() -> i32 {
		%x = math pow 2:f64, 10:f64
		%n:i32 = convert %x
		yield %n
	}`, "[1024] <nil>"},
	{"a barrier spans the nest, works in a callee, and skips finished threads", `func @f() -> i32 {
		%b:buffer<int32> = alloc zeroed 1
		for threads %y = 0 until 2 {
			%row = mul %y, 2
			for threads %x = 1 until 3 {
				%id = add %row, %x
				call @log %b, %id
				%stays = ne %id, 2
				if %stays { call @log %b, %id }
			}
		}
		%v = view %b, 1
		%order = load %v[0]
		yield %order
	}
	func @log(%b:buffer<int32>, %digit:i32) {
		%v = view %b, 1
		%old = load %v[0]
		%shifted = mul %old, 10
		%new = add %shifted, %digit
		store %v[0], %new
		barrier
	}`, "[1234134] <nil>"},
	{"a failed check", "func @f() {\ncheck [\"got \", \" and \"] false, 3, 0.5:f32\n}", "test:2:1: got 3 and 0.5"},
	{"a failed allocation", "func @f() {\n%b:buffer<int8> = alloc 2, -1\n}", "test:2:19: cannot make an array of size 2x-1"},
	{"deep recursion", "func @f() -> i32 {\n%r:i32 = call @down 100000\nyield %r\n}" + countDown, "[100000] <nil>"},
	{"endless recursion", "func @f() {\n%r:i32 = call @down -1\n}" + countDown, "test:4:6: recursion is too deep"},
	{"endless recursion through threads", "func @f() {\nfor threads %i = 0 until 2 { call @f }\n}", "recursion is too deep"},
	{"an access outside its view", "func @f() {\n%b:buffer<int8> = alloc 6\n%v = view %b, 2, 3\n%x = load %v[0, 3]\n}",
		"internal error: reference device: load at test:4:6: index 3 is outside the extent 3 of dimension 1"},
	{"a view larger than its buffer", "func @f() {\n%b:buffer<int8> = alloc 5\n%v = view %b, 2, 3\n}", "the extents 2x3 do not fit a buffer of 5 elements"},
}

func TestPrograms(t *testing.T) {
	for _, p := range programs {
		if got := describe(t.Context(), compile(t, p.text)); !strings.Contains(got, p.want) {
			t.Errorf("%s: got %s, want %s", p.name, got, p.want)
		}
	}
}

func TestCancellationEndsAnEndlessLoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	code := compile(t, "func @f() {\nservice #0\nloop {\n}\nunreachable\n}")
	_, err := code.Run(ctx, &device.Call{Serve: func(int, []device.Value) ([]device.Value, error) { cancel(); return nil, nil }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMachineLevelIsRefused(t *testing.T) {
	m, err := ir.Parse("test", "func @f() {\nfence\n}")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := reference.New().Compile(m, device.Options{}); err == nil || !slices.Contains(strings.Fields(err.Error()), "fence") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkOperations runs a million iterations of eight operations.
func BenchmarkOperations(b *testing.B) {
	code := compile(b, `func @f() {
		%b:buffer<float32> = alloc zeroed 1000, 1000
		%v = view %b, 1000, 1000
		for parallel %y = 0 until 1000 {
			for parallel %x = 0 until 1000 {
				%left = add %x, -1
				%at = mirror %left, 1000
				%old = load %v[%y, %at]
				%f:f32 = convert %x
				%scaled = mul %f, 0.5:f32
				%sum = add %old, %scaled
				%new = min %sum, 255:f32
				store %v[%y, %x], %new
			}
		}
	}`)
	for b.Loop() {
		if _, err := code.Run(b.Context(), &device.Call{}); err != nil {
			b.Fatal(err)
		}
	}
}
