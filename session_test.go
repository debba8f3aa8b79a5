package blazar_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/blazar-lang/blazar"
)

func newSession(t *testing.T, options blazar.Options) (session *blazar.Session, expect func(text, want string)) {
	session, err := blazar.NewSession(options)
	if err != nil {
		t.Fatal(err)
	}
	return session, func(text, want string) {
		t.Helper()
		if got, err := session.Enter(t.Context(), text); got != want || err != nil {
			t.Errorf("%s\ngave %q and %v, want %q", text, got, err, want)
		}
	}
}

func TestCompiledCodeNoticesANewDefinition(t *testing.T) {
	_, expect := newSession(t, blazar.Options{Compile: blazar.CompileAlways})
	expect("function y = f(x)\n y = 2 * x\nend", "")
	expect("function s = total(n)\n s = 0\n for i = 1..n\n s += f(i) + later(i)\n end\nend", "")
	expect("function y = later(x)\n y = 0\nend", "")
	expect("total(100)", "10100")
	expect("function y = f(x)\n y = 3 * x\nend", "")
	expect("total(100)", "15150")
	expect("function y = f(x : string)\n y = 0\nend", "")
	expect("[f(1), f(\"overloaded\")]", "[ 3, 0]")
	expect("k = 1; g = x -> x + k; k = 5; g(0)", "1")
}

func TestImportingAgainTakesTheEditedFile(t *testing.T) {
	_, expect := newSession(t, blazar.Options{})
	path := filepath.Join(t.TempDir(), "m.q")
	for version := range 2 {
		if err := os.WriteFile(path, fmt.Appendf(nil, "function y = f()\n y = %d\nend", version), 0o600); err != nil {
			t.Fatal(err)
		}
		expect(`import "`+path+`"`, "")
		expect("f()", fmt.Sprint(version))
	}
}

func TestAnInterruptedLoopKeepsItsArrays(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	session, expect := newSession(t, blazar.Options{Stdout: writerFunc(cancel)})
	expect("a = ones(600, 600)", "")
	if _, err := session.Enter(ctx, "while true\n a = a .* a\n print 1\nend"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	expect("sum(a)", "360000")
}

func TestComplete(t *testing.T) {
	session, expect := newSession(t, blazar.Options{Figures: t.TempDir()})
	expect("zebra = object(); zebra.leg = object(); zebra.leg.hoof = 1; zebra.length = 2; h = imshow(zeros(2, 2))", "")
	t.Chdir(t.TempDir())
	if err := errors.Join(os.MkdirAll("data/raw", 0o700), os.WriteFile("data/red one.png", nil, 0o600), os.WriteFile("data/.r", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"x = zeb": "4 [zebra]", "0..czer": "3 [czeros]", "elsei": "0 [elseif]", "zebra.le": "6 [leg length]", "zebra.leg.": "10 [hoof]",
		"h.ras": "2 [rasterize]", "nobody.": "7 []", "1 + ": "4 []",
		`f("a", "da`: "8 [data/]", `imread("data/`: "13 [raw/ red one.png]", `imread("data/red o`: "13 [red one.png]",
	} {
		if got := fmt.Sprint(session.Complete(line)); got != want {
			t.Errorf("%s completes to %s, want %s", line, got, want)
		}
	}
}

func TestIsUnfinished(t *testing.T) {
	for text, want := range map[string]bool{
		"x = 1\n": false, "x = [1,\n": true, "x = 1 +\n": true, "x = 1 +* 2\n": false, "end\n": false, "x = \"open\n": false,
		"if x\n": true, "if x\n 1 +* 2\n": true, "if x\n 1 +* 2\nend\n": false, "repeat\n": true, "{!parallel for}\n": true,
		"function y = f(x)\n for i = 0..1\n end\n": true, "type p : class\n": true, "% note\n": false, "try\n x\ncatch e\n": true,
	} {
		if blazar.IsUnfinished(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestAFailedLoopLeavesWhatItsKernelsStored(t *testing.T) {
	session, expect := newSession(t, blazar.Options{Compile: blazar.CompileAlways})
	expect("add = __kernel__ (x : mat'clamped, y : mat, pos : ivec2) -> y[pos] = x[pos - [1,0]] + x[pos + [1,0]]", "")
	expect("x = ones(2000, 1000); between = zeros(size(x)); rounds = zeros(5);", "")
	const loop = "for k = 0..9\n parallel_do(size(x), x, between, add)\n parallel_do(size(x), between, x, add)\n rounds[k] = 1\nend"
	if _, err := session.Enter(t.Context(), loop); err == nil {
		t.Fatal("the sixth round did not fail")
	}
	expect("[min(between), min(x)]", "[ 2048, 4096]")
}
