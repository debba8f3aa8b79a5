package report

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/blazar-lang/blazar/internal/profile"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func read(t *testing.T, name string) *profile.Profile {
	t.Helper()
	p, err := profile.Read(filepath.Join("..", "testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	p.LoadSources(filepath.Join("..", "testdata"))
	return p
}

// sampled is like one of Go's profiles.
func sampled(measure, unit string) *profile.Profile {
	return &profile.Profile{
		Command: "server", Measure: measure, Unit: unit, Uncounted: true,
		Functions: []profile.Function{{Name: "example.org/app.(*Server).Run", File: "/app/main.go", Line: 5}, {Name: "sort.Ints", File: "/go/src/sort/sort.go", Line: 1}},
		Paths:     []profile.Path{{Parent: profile.NoParent, Line: 7, Time: 1e7}, {Function: 1, Line: 2, Time: 3e7}},
		Libraries: map[string]bool{"/go/src/sort/sort.go": true},
	}
}

// everyReport prints all reports, each below a title.
func everyReport(t *testing.T, p, later *profile.Profile) string {
	t.Helper()
	var out strings.Builder
	for _, report := range []struct {
		title string
		write func(io.Writer) error
	}{
		{"summary", func(w io.Writer) error { return Summary(w, p) }},
		{"top", func(w io.Writer) error { return Top(w, p, TopOptions{}) }},
		{"top with edges", func(w io.Writer) error {
			return Top(w, p, TopOptions{Filter: regexp.MustCompile("fib|main"), Limit: 2, Callers: true, Callees: true, Decimals: 3})
		}},
		{"lines", func(w io.Writer) error { return Lines(w, p, LinesOptions{}) }},
		{"kernels", func(w io.Writer) error { return Kernels(w, p) }},
		{"graph", func(w io.Writer) error { return Graph(w, p, profile.Pruning{Nodes: 4}) }},
		{"diff", func(w io.Writer) error { return Diff(w, p, later, 5) }},
	} {
		out.WriteString("==== " + report.title + "\n")
		if err := report.write(&out); err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

// edited is the sample after its file was renamed, gained a first line and became faster.
func edited(t *testing.T) *profile.Profile {
	p := read(t, "version1.pprof")
	p.Sources = map[string]string{"fast.q": "% faster\n" + p.Sources["work/blur.q"]}
	for i, f := range p.Functions {
		if f.File == "work/blur.q" {
			p.Functions[i].File, p.Functions[i].Line = "fast.q", f.Line+1
		}
	}
	for i, path := range p.Paths {
		if f := p.Functions[path.Function]; f.File == "fast.q" {
			p.Paths[i].Line++
		} else if f.Name == "imfilter" {
			p.Paths[i].Time, p.Paths[i].Calls = 95*time.Millisecond, 1
		}
	}
	p.Transfers = nil
	return p
}

func TestGolden(t *testing.T) {
	for name, runs := range map[string][2]*profile.Profile{
		"blazar":        {read(t, "version1.pprof"), edited(t)},
		"python":        {read(t, "python.pstats"), read(t, "python_counts.pstats")},
		"python_counts": {read(t, "python_counts.pstats"), read(t, "python_counts.pstats")},
		"go_cpu":        {sampled("cpu", ""), {}},
		"go_heap":       {sampled("alloc_space", "bytes"), sampled("inuse_space", "bytes")},
		"empty":         {{}, {}},
	} {
		got, path := everyReport(t, runs[0], runs[1]), filepath.Join("testdata", name+".txt")
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("%s differs (%v); -update rewrites it. Got:\n%s", path, err, got)
		}
	}
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	const odd = "\x1b[2J\r\n\u202e\u009b\xff\"\\N&lt;"
	p := read(t, "version1.pprof")
	at := profile.Place{File: odd, Line: 1}
	p.Command, p.Ending, p.Measure, p.Sources[odd] = odd, odd, odd, odd
	p.Functions[1] = profile.Function{Name: odd, File: odd}
	p.Devices[0].Name, p.Devices[0].Description = odd, odd
	p.Kernels[0].Name, p.Kernels[0].Device, p.Kernels[0].Place = odd, odd, at
	p.Advice[0].Text, p.Advice[0].Place, p.Allocations[0].Place = odd, at, at
	text := everyReport(t, p, &profile.Profile{})
	if i := strings.IndexFunc(text, func(c rune) bool { return c != '\n' && !unicode.IsGraphic(c) }); i >= 0 {
		t.Errorf("raw text: %q", text[i:])
	}
	for _, want := range []string{`(\x1b[2J\r\n\u202e\u009b`, `\\u009b` + "\uFFFD" + `\"\\N&amp;lt;`} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
}

func TestOrders(t *testing.T) {
	p := read(t, "version1.pprof")
	for keys, want := range map[string]string{
		"cum":         "main blur imfilter fib sum <lambda>",
		"tottime":     "imfilter blur fib sum main <lambda>",
		"calls":       "<lambda> fib blur imfilter main sum",
		"pcalls,name": "<lambda> blur imfilter fib main sum",
		"file,line":   "imfilter blur fib main <lambda> sum",
		"nfl":         "<lambda> blur fib imfilter main sum",
		"stdname":     "imfilter sum blur <lambda> fib main",
	} {
		var options TopOptions
		for name := range strings.SplitSeq(keys, ",") {
			key, err := ParseSortKey(name)
			if err != nil {
				t.Fatal(err)
			}
			options.Sort = append(options.Sort, key)
		}
		var out strings.Builder
		if err := Top(&out, p, options); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, match := range regexp.MustCompile(`(?m)(?:\d\((.*)\)| (sum))$`).FindAllStringSubmatch(out.String(), -1) {
			got = append(got, match[1]+match[2])
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("by %s: got %v, want %s", keys, got, want)
		}
	}
	for _, name := range []string{"", "c", "speed"} {
		if _, err := ParseSortKey(name); err == nil {
			t.Errorf("%q is taken for a key", name)
		}
	}
}

func TestDurationsHaveThreeDigits(t *testing.T) {
	for d, want := range map[time.Duration]string{0: "0", 999: "999 ns", 1000: "1.00 us", 99_960: "100 us", 999_600: "1.00 ms", 12_340_000: "12.3 ms", 2 * time.Hour: "7200 s"} {
		if got := duration(d); got != want {
			t.Errorf("%d: got %s, want %s", d, got, want)
		}
	}
}
