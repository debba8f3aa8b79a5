package lower_test

import (
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/interp"
	"github.com/blazar-lang/blazar/internal/quasar/lower"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/resolve"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
	"github.com/blazar-lang/blazar/internal/source"
)

// These tests look at the code that is made. Package region runs it.

// translator translates the body of the function named subject, instead of running it.
type translator struct {
	program *lower.Program
	err     error
}

func (*translator) MinElements() int { return math.MaxInt }

func (*translator) Loop(interp.Offer, *interp.Rounds) (interp.Outcome, error) {
	return interp.Declined, nil
}
func (*translator) Launch(interp.Offer, *interp.Launch) (bool, error) { return false, nil }
func (*translator) Expr(interp.Offer) (value.Value, bool, error)      { return value.Value{}, false, nil }

func (*translator) Statements(interp.Offer, []syntax.Stmt) (int, error) { return 0, nil }

func (*translator) Map(interp.Offer, *numeric.Func, []value.Value) (value.Value, bool, error) {
	return value.Value{}, false, nil
}

func (t *translator) Call(o interp.Offer) (value.Value, bool, error) {
	if o.Frame.Func.Name != "subject" {
		return value.Value{}, false, nil
	}
	t.program, t.err = lower.Translate(&lower.Region{Kind: lower.CallRegion, Node: o.Site.Node, Frame: o.Frame}, lower.Options{
		Scalar: array.Float32, Thread: o.Thread, Analyses: &lower.Analyses{}, Loose: func(string) bool { return false },
	})
	return value.Value{}, true, nil
}

// translate returns the module for statements that have two 100x200x3 cubes, a vec of 200, the int 2 and a scalar.
func translate(t *testing.T, statements string) *ir.Module {
	t.Helper()
	text := "function [] = subject(x, y, v, r, gain)\n" + statements + "\nend\nsubject(ones(100, 200, 3), ones(100, 200, 3), ones(200), 2, 0.7)"
	module, diagnostics := resolve.Program(source.NewFile("test.q", text), resolve.Options{Library: interp.Library{}})
	if len(diagnostics) > 0 {
		t.Fatal(diagnostics)
	}
	accelerator := &translator{}
	options := interp.Options{Scalar: array.Float32, Stdout: io.Discard, Stderr: io.Discard, Accelerator: accelerator}
	if err := interp.Run(t.Context(), module, nil, options); err != nil || accelerator.err != nil {
		t.Fatal(err, accelerator.err)
	}
	for _, f := range accelerator.program.Module.Funcs {
		ir.RemoveDead(f)
	}
	return accelerator.program.Module
}

type counts map[ir.Op]int

func TestShapeOfTheCode(t *testing.T) {
	for statements, want := range map[string]counts{
		// A formula is one flat loop without temporaries, through lambdas and variables too.
		"y[:, :, :] = x .* (x < gain) + gain * (x >= gain)":    {ir.OpFor: 1, ir.OpAlloc: 0, ir.OpLoad: 1, ir.OpCheck: 0},
		"f = a -> exp(a) + 1; t = f(x - y); y += f(t .^ r)":    {ir.OpFor: 1, ir.OpAlloc: 0},
		"v[0] = sum((x - y) .^ 2)":                             {ir.OpFor: 1, ir.OpAlloc: 0},
		"y[:, :, 0] = 0.3 * y[:, :, 1] + x[:, :, 2] .* v":      {ir.OpFor: 2, ir.OpAlloc: 0, ir.OpCheck: 0},
		"t = exp(x); y[:, :, :] = t; v[0] = sum(t)":            {ir.OpMath: 1, ir.OpAlloc: 1},
		"v[1..199] = v[0..198]":                                {ir.OpAlloc: 1},
		"for i = 1..99; y[i, :, :] -= y[i - 1, :, :]; end":     {ir.OpAlloc: 0},
		"for i = 0..99; y[i, 0, :] = eye(3) * x[i, 0, :]; end": {ir.OpAlloc: 0},

		"y[:, :, :] = reshape(reshape(exp(x), [20000, 3]) * eye(3), size(x))":                      {ir.OpAlloc: 0},
		"for k = 0..98; y[k+1..99, :, 0] -= y[k+1..99, k, 1] * y[k, :, 0]; end":                    {ir.OpAlloc: 0},
		"v[0] = sum(abs(complex(x, y)) .^ 2)":                                                      {ir.OpMath: 0},
		"for i = 1..98; v[i] = median(reshape(x[i-1..i+1, 0..2, 0], [9])) + sort(v[0..6])[2]; end": {ir.OpService: 0, ir.OpAlloc: 0},
		// What a program times is done by then.
		`tic(); t = abs(x); u = ones(200); v[0] = toc(""); y[:, :, :] = t; v[:] = u`: {ir.OpAlloc: 2},
		// Indices whose limits are known on entry are tested there.
		"for i = r..49; for j = i..70; y[2 * i - r, j + i, 0] = 1; end; end": {ir.OpCheck: 0},
		"for i = r..50; y[2 * i, 0, 0] = 1; end":                             {ir.OpCheck: 1},
		// Loops over an array need no checks, and only those that the program calls parallel need atomics.
		"for j = 0..numel(v)-1; v[j] += x[0, j, 0]; end":                  {ir.OpCheck: 0, ir.OpAtomic: 0},
		"{!parallel for}; for j = 0..numel(v)-1; v[0] += x[0, j, 0]; end": {ir.OpAtomic: 1},

		// A barrier that cannot matter goes.
		"function [] = __kernel__ k(pos : int); t = v[pos]; syncthreads; v[pos] = t; end; parallel_do(200, k)":     {ir.OpBarrier: 0},
		"function [] = __kernel__ k(pos : int); t = v[pos + 1]; syncthreads; v[pos] = t; end; parallel_do(200, k)": {ir.OpBarrier: 1},
	} {
		module, got := translate(t, statements), counts{}
		for v := range module.Funcs[0].Body.All() {
			got[v.Op]++
		}
		for op, count := range want {
			if got[op] != count {
				t.Errorf("%s: %d of %s, want %d\n%s", statements, got[op], op, count, module)
			}
		}
	}
}

func TestCodeGrowsLinearly(t *testing.T) {
	const depth = 40
	var loops, calls strings.Builder
	loops.WriteString("s = 0\n")
	calls.WriteString("f0 = a -> a + 1\n")
	for d := range depth {
		fmt.Fprintf(&loops, "for i%d = 0..int(v[%d]); s += 0.5\n", d, d)
		fmt.Fprintf(&calls, "f%d = a -> a > 9 ? f%[2]d(a) * f%[2]d(a + 1) : f%[2]d(a + 2)\n", d+1, d)
	}
	loops.WriteString(strings.Repeat("end\n", depth) + "v[0] = s")
	for _, statements := range []string{loops.String(), fmt.Sprintf("%sv[0] = f%d(v[1])", &calls, depth)} {
		size := 0
		for _, f := range translate(t, statements).Funcs {
			size += f.Body.Size()
		}
		if size > 50_000 {
			t.Errorf("%d operations for\n%s", size, statements)
		}
	}
}
