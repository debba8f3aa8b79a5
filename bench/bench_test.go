package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestParseResult(t *testing.T) {
	got, err := parseResult("seconds left: 3\nchecksum -1.5E+07\r\nseconds 2.5e-03")
	if want := (result{checksum: -1.5e7, seconds: 0.0025}); err != nil || got != want {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	for output, want := range map[string]string{
		"":                             "printed no checksum",
		"checksum 1\n":                 "printed no seconds",
		"checksum NaN\nseconds 1":      "checksum NaN is not a finite number",
		"checksum Infinity\nseconds 1": "checksum Infinity is not a finite number",
		"checksum 1+2i\nseconds 1":     "checksum 1+2i is not a finite number",
		"checksum 1\nseconds 0":        "the time is not positive",
	} {
		if _, err := parseResult(output); err == nil || err.Error() != want {
			t.Errorf("%q: got error %v, want %s", output, err, want)
		}
	}
}

func TestDirectiveIsOnTheFirstLine(t *testing.T) {
	for source, want := range map[string][]string{
		"// link: -la  -lb\nint x;": {"-la", "-lb"},
		"int x;\n// link: -la":      nil,
	} {
		if got := directive(source, "// link:"); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestChecksumsAgreeToOnePartInAThousand(t *testing.T) {
	for got, want := range map[float64]bool{-2000: true, -2001.9: true, -1997.9: false, 2000: false} {
		if checksumsAgree(got, -2000) != want {
			t.Errorf("checksumsAgree(%g, -2000) is %v", got, !want)
		}
	}
}

func TestTablePutsTheWorstFirst(t *testing.T) {
	got := table("C", []comparison{{"quick", 0.016, 0.002}, {"slow", 0.005, 0.010}})
	want := `program                    C ms  Blazar ms   C/Blazar
slow                       5.00      10.00       0.50
quick                     16.00       2.00       8.00
geometric mean                                   2.00
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestSelectPrograms(t *testing.T) {
	if got, err := selectPrograms("programs", "wave,life"); !slices.Equal(got, []string{"wave", "life"}) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := selectPrograms("programs", "lief"); err == nil || !strings.Contains(err.Error(), `"lief"`) {
		t.Errorf("an unknown name gave error %v", err)
	}
	if _, err := selectPrograms(t.TempDir(), ""); err == nil {
		t.Error("an empty folder gave no error")
	}
}

func TestEveryProgramHasAPeer(t *testing.T) {
	t.Chdir("..")
	for _, s := range []suite{arraySuite, hostSuite} {
		names, err := selectPrograms(s.dir, "")
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(s.dir, name, s.peerFile)); err != nil {
				t.Error(err)
			}
		}
	}
}
