package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/source"
)

// bracketed shows the structure of an expression.
func bracketed(e Expr) string {
	var operands []string
	Operands(e, func(operand *Expr) { operands = append(operands, bracketed(*operand)) })
	head := strings.TrimPrefix(fmt.Sprintf("%T", e), "*syntax.")
	switch e := e.(type) {
	case *Binary:
		head = e.Op.String()
	case *Unary:
		head = e.Op.String()
	case *Assign:
		head = e.Op.String() + "="
	case *Lambda:
		operands = []string{bracketed(e.Func.Result)}
	}
	if operands == nil {
		return e.Span().Text()
	}
	return "(" + head + " " + strings.Join(operands, " ") + ")"
}

func TestPrecedence(t *testing.T) {
	for text, want := range map[string]string{
		"-x^2":                 "(- (^ x 2))",
		"10^-6^2":              "(^ (^ 10 (- 6)) 2)",
		"a-b-c*d./e":           "(- (- a b) (./ (* c d) e))",
		"0..n-1 == -r..2..r":   "(== (Range 0 (- n 1)) (Range (- r) 2 r))",
		"0.1..0.1..1":          "(Range 0.1 0.1 1)",
		"1./x":                 "(./ 1 x)",
		"a || !b && c < d":     "(|| a (&& (! b) (< c d)))",
		"a ? b : c ? d : e":    "(Conditional a b (Conditional c d e))",
		"f = x -> o.n += x":    "(= f (Lambda (+= (Field o) x)))",
		"x : mat'safe = f (y)": "(= (Annotated x) (Call f y))",
		"f(a)[:, 0].b":         "(Field (Index (Call f a) : 0))",
		"(a;\n b\n + c;)":      "(Sequence a (+ b c))",
		"`a, `b´'":             "(CellLit a (CellLit b))",
	} {
		e, err := ParseExpr(source.NewFile("test.q", text))
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := bracketed(e); got != want {
			t.Errorf("%s parses as %s, want %s", text, got, want)
		}
	}
}

func TestAttributesScheduleTheNextLoop(t *testing.T) {
	const loop = "for i = 0..1; end\n"
	module, diagnostics := Parse(source.NewFile("test.q", "{!parallel for}\n"+loop+loop+"#pragma force_serial\n"+loop+
		"#pragma loop_parallelizer (off)\n"+loop+"{!parallel for; dim=2}\n"+loop+"#pragma loop_parallelizer (on)\n"+loop))
	var got []Schedule
	for _, s := range module.Top.Body {
		if loop, ok := s.(*For); ok {
			got = append(got, loop.Schedule)
		}
	}
	if want := []Schedule{ForceParallel, Automatic, ForceSerial, Interpreted, ForceParallel, Automatic}; diagnostics != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, diagnostics, want)
	}
}

func TestLimits(t *testing.T) {
	for _, piece := range []string{"(", "[", "`", "!", "if a\n", "x ->", "a ? b : ", "v[", "x : vec[", "function f()\n", "repeat\n", "x = ", "1 + ", "f(1)"} {
		_, diagnostics := Parse(source.NewFile("test.q", strings.Repeat(piece, 3*MaxNesting)+strings.Repeat("+1", MaxOperators+1)))
		if diagnostics.Err() == nil || len(diagnostics) > maxErrors {
			t.Errorf("repeating %q gives %d diagnostics", piece, len(diagnostics))
		}
	}
	if _, diagnostics := Parse(source.NewFile("test.q", strings.Repeat("(", 500)+"1"+strings.Repeat(")", 500))); diagnostics != nil {
		t.Errorf("500 brackets: %v", diagnostics)
	}
}
