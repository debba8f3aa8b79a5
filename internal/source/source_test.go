package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func spanOf(f *File, text string) Span {
	start := int32(strings.Index(f.Text, text))
	return Span{f, start, start + int32(len(text))}
}

func TestLocate(t *testing.T) {
	folder := t.TempDir()
	want := filepath.Join(folder, "Lib", "Util.q")
	if err := errors.Join(os.Mkdir(filepath.Dir(want), 0o700), os.WriteFile(want, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{`lib\UTIL.Q`: want, strings.ToUpper(want): want, "Lib/../Lib/Util.q": want, "Util.q": "", "Lib": ""} {
		if got := Locate(name, []string{"nowhere", folder}, func(info fs.FileInfo) bool { return !info.IsDir() }); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestRenderBlamesTheUsersCall(t *testing.T) {
	user := NewFile("a.q", "é = 1\n\ty = é + eye(n)\nf()\n")
	library := NewFile("make.q", "zeros(n)")
	library.Library = true
	d := Errorf(spanOf(library, "zeros"), "too large").Note(spanOf(user, "1"), "set here").Note(Span{}, "try less")
	d.Suggestion = "ones"
	d.Stack = []Call{{"eye", spanOf(user, "eye(n)")}, {"f", spanOf(user, "f()")}, {Function: "main"}}
	want := `a.q:2:10: error: too large
    2 |     y = é + eye(n)
      |             ^^^^^^
  help: did you mean ` + "`ones`" + `?
a.q:1:5: note: set here
    1 | é = 1
      |     ^
  note: try less
  in f, called at a.q:3:1
  in main
`
	if got := Render(fmt.Errorf("wrapped: %w", d)); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestDeepStacksAndLongLinesAreShortened(t *testing.T) {
	file := NewFile("a.q", strings.Repeat("a", 5000)+"f g"+strings.Repeat("b", 5000))
	d := Errorf(spanOf(file, "f"), "deep")
	for range 1000 {
		d.Stack = append(d.Stack, Call{"f", spanOf(file, "g")}, Call{"g", spanOf(file, "f")})
	}
	d.Stack = append(d.Stack, slices.Repeat([]Call{{"h", d.Span}}, 500)...)
	if got := d.Render(); len(got) > 1200 || !strings.Contains(got, "... 1985 more calls ...") || !strings.Contains(got, "(500 times)") {
		t.Errorf("got\n%s", got)
	}
}

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"\xEF\xBB\xBFa\r\nb\rc":   "a\nb\nc",
		"\xFF\xFEa\x00\xB4\x00":   "a´",
		"\xFE\xFF\x00a\x00\n":     "a\n",
		"a % caf\xE9":             "a % caf\uFFFD",
		"\xEF\xBB\xBFa % caf\xE9": "a % caf\uFFFD",
	} {
		if file, err := Decode("a.q", []byte(data)); err != nil || file.Text != want {
			t.Errorf("%q gives %v, %v; want %q", data, file, err, want)
		}
	}
	if _, err := Decode("a.q", []byte("a\x00b\x00")); err == nil {
		t.Error("binary data is accepted")
	}
}

func TestSuggest(t *testing.T) {
	names := []string{"x", "size", "zeros", "imread", "Image", "cast", "histeq", "histogram", "zeros_like"}
	for name, want := range map[string]string{
		"szie": "size", "zero": "zeros", "image": "Image", "X": "x", "y": "", "render": "",
		"hist": "histogram", "Histo": "histogram", "histe": "histeq", "his": "", "imrad2": "imread",
	} {
		if got := Suggest(name, names); got != want {
			t.Errorf("for %s got %q, want %q", name, got, want)
		}
	}
}
