package navigate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/quasar/stdlib"
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/source"
)

type memory map[string]*Outline

func (m memory) Import(_ *source.File, path string) *Outline { return m[path] }
func (m memory) List(*source.File, string) []string          { return slices.Sorted(maps.Keys(m)) }

var others = memory{
	"lib.q":  NewOutline(source.NewFile("lib.q", "import \"deep.q\"\n% Doubles it.\nfunction y = twice(x)\n  y = 2*x\nend\nfunction main()\nend\n")),
	"deep.q": NewOutline(source.NewFile("deep.q", "import \"lib.q\"\ngain = 2\n")),
}

// marked reads a program in which § is the cursor and each ° stands before a place that is expected.
func marked(text string) (p *Program, cursor int32, marks []int32) {
	var plain strings.Builder
	for _, r := range text {
		switch r {
		case '§':
			cursor = int32(plain.Len())
		case '°':
			marks = append(marks, int32(plain.Len()))
		default:
			plain.WriteRune(r)
		}
	}
	return NewProgram(NewOutline(source.NewFile("main.q", plain.String())), others), cursor, marks
}

func TestDefinitions(t *testing.T) {
	for _, text := range []string{
		"°x = 1\nx = 2\nprint x§",
		"x = 1\nfunction y = f(°x)\n y = §x\nend",
		"°x = 1\nfunction y = f()\n x = §x + 1\nend",
		"x = 1\nfunction y = f()\n °x = x + 1\n y = §x\nend",
		"print §f(1)\nfunction °f(x : int)\nend\nfunction °f(x : vec)\nend",
		"[a, °b] = size(1)\nprint $\"{a} and {(§b + 1)}\"",
		"x = 1\nf = °x -> §x + 1",
		"for °k = 0..3\n print §k\nend",
		"try\n print 1\ncatch °e\n print §e\nend",
		"type °point : class\n x : scalar\nend\nfunction f(p : ^§point)\nend",
		"type a : class\n x : int\nend\ntype b : class\n °x : int\nend\ntype c : class\n inner : b\nend\nv = c()\nprint v.inner.§x",
		"o = object()\no.°size = 1\nprint o.§size",
		"function °area(p)\nend\nprint q.§area()",
		"scale = 1\nfunction f(x, °scale = 2)\nend\nf(1, §scale := 3)",
		"x = 1\nreduction (°x) -> norm2(x) = §x*x",
		"°reduction_of = 1\nreduction (x) -> norm2(x) = §reduction_of",
		"reduction (x) -> °norm2(x) = x*x\nprint §norm2(1)",
		"°x = 1\ny = §x + * 2",
		"x = 1\nfunction y = f(°x)\n for k = 0..3\n  y = §x\nend\n",
		"function y = f(x)\n [°m, n] = size(x)\n if §m\nend\n",
		"mirror = 1\nfunction f(x : mat'§mirror)\nend",
		"x = 1 % §x",
	} {
		p, cursor, want := marked(text)
		_, found := p.At(cursor)
		var got []int32
		for _, d := range found {
			got = append(got, d.At.Start)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s\nis defined at %v, not %v", text, got, want)
		}
	}
}

func TestHeadersAndDocs(t *testing.T) {
	for text, want := range map[string]string{
		"import \"lib.q\"\nprint §twice(1)":          "function y = twice(x) | Doubles it.",
		"import \"lib.q\"\nprint §gain":              "gain = 2 | ",
		"import \"li§b.q\"":                          "lib.q | ",
		"import \"lib.q\"\n§main()":                  "",
		"§mask = [1, 2] % the taps":                  "mask = [1, 2] % the taps | ",
		"function f(a,\n  b : int = 3)\nend\n§f(1)":  "function f(a,\n  b : int = 3) | ",
		"function f(b : int = 3)\n print §b\nend":    "b : int = 3 | ",
		"object = §object()":                         "object() | An empty record, which gains each field that is assigned.",
		"  %% One\n  % two\n  function §f()\n  end":  "function f() | One two",
		"function y = §f(x)\n  if x\n    y = 1\nend": "function y = f(x) | ",
	} {
		p, cursor, _ := marked(text)
		got := ""
		if _, found := p.At(cursor); found != nil {
			got = found[0].Header() + " | " + found[0].Doc()
		}
		if got != want {
			t.Errorf("%s\ngives %q, not %q", text, got, want)
		}
	}
}

func TestUses(t *testing.T) {
	for _, text := range []string{
		"°x = 1 % x\nfunction f(x)\n print x\nend\nfunction g()\n print §°x, \"x\", $\"x {°x}\", o.x\nend\n°x += ",
		"import \"lib.q\"\nprint §°twice(°twice(1)).°twice()",
		"print °sum(1)\nfunction f(sum)\nend\nprint §°sum(2)",
	} {
		p, cursor, want := marked(text)
		_, found := p.At(cursor)
		var got []int32
		for _, at := range p.Uses(found) {
			got = append(got, at.Start)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s\nuses it at %v, not %v", text, got, want)
		}
	}
}

func TestComplete(t *testing.T) {
	for _, c := range []struct{ text, replaces, has, lacks string }{
		{"import \"lib.q\"\nouter = 1\nfunction f(arg)\n inner = im§\nend\nfunction g(other)\nend", "im", "arg inner outer f g twice gain imfilter while uint8", "other main x"},
		{"function f(arg)\n for k = 0..3\n  total = 1\n  §\nend\n", "", "arg k total f", ""},
		{"fresh§ = 1", "fresh", "sum", "fresh"},
		{"type p : class\n x : int\nend\no = object()\no.z = 1\nv = p(1)\nv.§", "", "x", "z sum"},
		{"frm = form()\nfrm.add§", "add", "add_slider", "sum value"},
		{"frm = form()\ns = frm.add_slider(\"a\", 0, 0, 1)\ns.§", "", "value", "add_slider"},
		{"function f(o)\n o.gain = 1\n o.§\nend", "", "gain add_slider", "sum"},
		{"n = 3\nprint 0..§", "", "n", "add_slider"},
		{"function f(x : mat'c§", "c", "clamped circular", "cos"},
		{"import \"sub/l§\"", "l", "lib.q", "sum"},
		{"x = 1 % su§", "", "", "sum"},
		{"% su§", "", "", "sum"},
		{"% note\n§", "", "sum", ""},
		{"print \"su§\"", "", "", "sum"},
		{"print $\"{su§} x\"", "su", "sum", ""},
		{"print $\"{a} su§\"", "", "", "sum"},
		{"x = 1.§", "", "", "sum add_slider"},
	} {
		p, cursor, _ := marked(c.text)
		typed, found := p.Complete(cursor)
		if typed.Text() != c.replaces {
			t.Errorf("%s\nreplaces %q, not %q", c.text, typed.Text(), c.replaces)
		}
		for name := range strings.FieldsSeq(c.has + " " + c.lacks) {
			if got, want := len(named(found, name)) == 1, slices.Contains(strings.Fields(c.has), name); got != want {
				t.Errorf("%s\noffers %s once: %v", c.text, name, got)
			}
		}
	}
}

func TestSignatures(t *testing.T) {
	const defined = "function y : vec(3) = f[T](a : mat(2,2), b = [1, 2], ...c)\nend\ng = (u, v) -> u\ntype p : class\n x : int\n z : int\nend\n"
	for text, want := range map[string]string{
		"f(§":                     "a : mat(2,2)",
		"f([1, 2], x[1, §":        "b = [1, 2]",
		"f(1, 2, 3, 4§)":          "...c",
		"f(g(1, 2), (1 + §":       "b = [1, 2]",
		"f(g(1, §), 2)":           "v",
		"f(b := §":                "b = [1, 2]",
		"f(1,\n  §":               "b = [1, 2]",
		"f(\"a, b§":               "a : mat(2,2)",
		"x.g(§":                   "v",
		"p(1, §":                  "z : int",
		"mat[int](1, §":           "columns",
		"g(1, 2, §":               "none",
		"f(1)§":                   "",
		"f(1\nx = §":              "",
		"frm = form()\nnothing(§": "",
	} {
		p, cursor, _ := marked(defined + text)
		got := ""
		if list := p.Signatures(cursor); list != nil {
			if got = "none"; list[0].Active < len(list[0].Params) {
				got = list[0].Params[list[0].Active].Text()
			}
		}
		if got != want {
			t.Errorf("%s\nis at %q, not %q", text, got, want)
		}
	}
}

func askEverything(p *Program, offset int32) {
	if _, found := p.At(offset); found != nil {
		_ = fmt.Sprint(found[0].Header(), found[0].Doc(), p.Uses(found))
	}
	typed, _ := p.Complete(offset)
	_ = typed.Text()
	p.Signatures(offset)
}

// The library is a large body of sound code.
func TestEveryVariableOfTheLibraryIsFound(t *testing.T) {
	for _, file := range stdlib.Modules() {
		p := NewProgram(NewOutline(file), others)
		for i, token := range p.tokens {
			isVariable := p.text(i+1) == "=" || p.text(i+1) == "+="
			if isVariable && p.text(i-1) != ":" && p.text(i-1) != "'" && token.Class == syntax.NameToken && p.meaning(i) == nil {
				t.Errorf("%s: %s has no definition", p.span(token.Start, token.End), p.text(i))
			}
		}
	}
}

func FuzzQuestions(f *testing.F) {
	f.Add("import \"lib.q\"\ntype p : class\n x : int\nend\nfunction [a, b] = f(x : p, y = 2)\n a = $\"{x.x} é\"\n for k = 0..f(1, y := 2)\nend\nreduction (x) -> g(x) = u -> x")
	f.Fuzz(func(_ *testing.T, text string) {
		p := NewProgram(NewOutline(source.NewFile("main.q", text)), others)
		for offset := 0; offset <= len(text); offset += 1 + len(text)/40 {
			askEverything(p, int32(offset))
		}
	})
}
