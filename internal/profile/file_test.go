package profile

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	runtimepprof "runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"
)

func encode(t testing.TB, p *Profile, format Format) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := format(&out, p); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func roundTrip(t *testing.T, p *Profile, format Format) *Profile {
	t.Helper()
	back, err := decode(bytes.NewReader(encode(t, p, format)), "")
	if err != nil {
		t.Fatal(err)
	}
	return back
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func read(t *testing.T, name string) *Profile {
	t.Helper()
	p, err := Read(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// requireSame allows paths and functions to have changed their order.
func requireSame(t *testing.T, got, want *Profile) {
	t.Helper()
	if !slices.Equal(stacks(got), stacks(want)) {
		t.Fatalf("paths:\n got %q\nwant %q", stacks(got), stacks(want))
	}
	a, b := *got, *want
	if b.Flat == nil {
		a.Paths, a.Functions, b.Paths, b.Functions = nil, nil, nil, nil
	}
	if !reflect.DeepEqual(a, b) {
		t.Fatalf("\n got %+v\nwant %+v", a, b)
	}
}

// Users keep their profiles, so this file must never be written again.
func TestVersion1StaysReadable(t *testing.T) { requireSame(t, read(t, "version1.pprof"), sample()) }

func TestPprofKeepsEverything(t *testing.T) {
	heap := chain(map[string]int{"a b": 3})
	heap.Measure, heap.Unit, heap.Uncounted, heap.Paths[0].Calls, heap.Paths[1].Calls = "alloc_space", "bytes", true, 0, 0
	profiles := []*Profile{sample(), {}, heap, flatten(sample())}
	for seed := range uint64(10) {
		profiles = append(profiles, randomProfile(seed, 6, 50))
	}
	filled := map[string]bool{}
	for _, p := range profiles {
		requireSame(t, roundTrip(t, p, Pprof), p)
		if !bytes.Equal(encode(t, p, Pprof), encode(t, p, Pprof)) {
			t.Error("two files of one profile differ")
		}
		for field, value := range reflect.ValueOf(*p).Fields() {
			filled[field.Name] = filled[field.Name] || !value.IsZero()
		}
	}
	for name, tested := range filled {
		if !tested {
			t.Errorf("no profile here has %s", name)
		}
	}
}

// The samples are what pprof itself sees.
func TestSamplesHoldEachFunctionsCallsAndOwnTime(t *testing.T) {
	for _, p := range []*Profile{sample(), read(t, "python.pstats"), flatten(randomProfile(1, 12, 200)), ladder(18)} {
		file, err := pprof.ParseData(encode(t, p, Pprof))
		if err != nil {
			t.Fatal(err)
		}
		got := make([]Figures, len(p.Functions))
		for _, sample := range file.Sample {
			got[sample.Location[0].Line[0].Function.ID-1].add(Figures{Calls: sample.Value[0], Own: time.Duration(sample.Value[1])})
		}
		for f, want := range p.Table().Functions {
			if got[f].Calls != want.Calls || got[f].Own != want.Own {
				t.Fatalf("%v: got %+v, want %+v", p.Functions[f], got[f], want)
			}
		}
	}
}

var retained []byte

func TestReadsGosHeapProfile(t *testing.T) {
	retained = make([]byte, 32<<20)
	runtime.GC()
	runtime.GC()
	var file bytes.Buffer
	if err := runtimepprof.WriteHeapProfile(&file); err != nil {
		t.Fatal(err)
	}
	p, err := decode(&file, "inuse_space")
	if err != nil {
		t.Fatal(err)
	}
	here := figuresByName(p)["github.com/blazar-lang/blazar/internal/profile."+t.Name()]
	if p.Unit != "bytes" || !p.Uncounted || int(here.Own) < len(retained) {
		t.Errorf("%q, uncounted %v, %+v", p.Unit, p.Uncounted, here)
	}
}

// foreign is a pprof file with an inlined call, a bare address and an empty stack.
func foreign(edit func(*pprof.Profile)) []byte {
	functions := []*pprof.Function{{ID: 1, Name: "runtime.GC", Filename: "/go/src/runtime/mgc.go"}, {ID: 2, Name: "main.main", Filename: "/app/main.go"}}
	locations := []*pprof.Location{{ID: 1, Line: []pprof.Line{{Function: functions[0], Line: 3}, {Function: functions[1], Line: 9}}}, {ID: 2, Address: 0xff}}
	file := &pprof.Profile{
		SampleType: []*pprof.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "milliseconds"}},
		Function:   functions, Location: locations,
		Sample: []*pprof.Sample{{Location: locations, Value: []int64{2, 20}}, {Value: []int64{1, 10}}},
	}
	edit(file)
	var out bytes.Buffer
	_ = file.WriteUncompressed(&out) // a buffer takes anything
	return out.Bytes()
}

func TestReadsOtherProfilers(t *testing.T) {
	p, err := decode(bytes.NewReader(foreign(func(*pprof.Profile) {})), "")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := describeTree(p), "0xff 20ms, 0xff/main.main 20ms, 0xff/main.main/runtime.GC 20ms, <no stack> 10ms"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if p.Measure != "cpu" || p.Unit != "" || !p.Uncounted || !maps.Equal(p.Libraries, map[string]bool{"/go/src/runtime/mgc.go": true}) {
		t.Errorf("got %+v", p)
	}
}

func TestGoLibrariesAfterTrimpath(t *testing.T) {
	functions := []Function{{"runtime.main", "runtime/proc.go", 1}, {"net/http.Get", "net/http/client.go", 1}, {"example.org/x.F", "example.org/x@v1.0.0/x.go", 1},
		{"main.main", "app/main.go", 1}, {"app/work.F", "app/work/work.go", 1}, {"example.org/mine.F", "example.org/mine/f.go", 1}}
	for i, f := range functions {
		if got := goLibraries(functions)(f); got != (i < 3) {
			t.Errorf("%v: library is %v", f, got)
		}
	}
}

func TestReadsBothOfPythonsProfilers(t *testing.T) {
	for name, estimated := range map[string]bool{"python.pstats": false, "python_counts.pstats": true} {
		p := read(t, name)
		figures := figuresByName(p)
		fib, recursion := figures["fib"], figures["fib>fib"]
		if fib.Calls != 1973 || fib.Primitive != 1 || fib.Own == 0 || recursion.Calls != 1972 || recursion.Own == 0 ||
			!estimated && recursion.Primitive != 2 || figures["größe"].Calls != 1 || p.Flat.EdgesEstimated != estimated {
			t.Errorf("%s: %+v", name, figures)
		}
		if tree := describeTree(p); !strings.Contains(tree, "main/fib") || figures["main>fib"].Cumulative != fib.Cumulative {
			t.Errorf("%s: %s", name, tree)
		}
	}
}

func TestPstatsKeepsTheTable(t *testing.T) {
	busy := sample()
	busy.Paths[1].Calls = 1 << 50
	for _, p := range []*Profile{busy, {}, read(t, "python.pstats"), randomProfile(2, 9, 90)} {
		if got, want := figuresByName(roundTrip(t, p, Pstats)), figuresByName(p); !maps.Equal(got, want) {
			t.Errorf("\n got %v\nwant %v", got, want)
		}
	}
}

func TestPstatsHasOneRoot(t *testing.T) {
	for _, p := range []*Profile{sample(), {}, chain(map[string]int{"a x": 1, "b x": 2})} {
		object, err := unmarshal(encode(t, p, Pstats))
		if err != nil {
			t.Fatal(err)
		}
		roots := slices.DeleteFunc(object.(dict), func(e entry) bool { return len(e.value.(tuple)[4].(dict)) > 0 })
		if len(roots) != 1 {
			t.Errorf("roots: %v", roots)
		}
	}
}

func TestTrace(t *testing.T) {
	spans := func(p *Profile) []traceEvent {
		var trace struct{ TraceEvents []traceEvent }
		if err := json.Unmarshal(encode(t, p, Trace), &trace); err != nil {
			t.Fatal(err)
		}
		return slices.DeleteFunc(trace.TraceEvents, func(event traceEvent) bool { return event.Phase != "X" })
	}
	got := spans(sample())
	want := traceEvent{"X", "imfilter", "kernel", 1, 2, 5000, 25000, map[string]string{"at": "work/blur.q:2"}}
	if len(got) != 4 || got[0].Start != 1.5 || !reflect.DeepEqual(got[3], want) {
		t.Errorf("timeline: %+v", got)
	}
	got = spans(chain(map[string]int{"a x": 1, "a y": 2}))
	if len(got) != 4 || got[0].Length != 3000 || got[3].Name != "x" || got[3].Start != 2000 {
		t.Errorf("tree: %+v", got)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	key := tuple{"a.py", int64(1), "f"}
	comment := func(text string) []byte {
		return foreign(func(file *pprof.Profile) { file.Comments = []string{extrasPrefix + text} })
	}
	value := func(value int64) []byte {
		return foreign(func(file *pprof.Profile) { file.Sample[0].Value[1] = value })
	}
	flipped := fixture(t, "version1.pprof")
	flipped[len(flipped)/2] ^= 0x40
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "the file is empty"},
		{[]byte("print 1\n"), "neither a pprof nor a pstats file"},
		{encode(t, sample(), Trace), "it is JSON"},
		{flipped, "damaged"},
		{fixture(t, "version1.pprof")[:200], "cut short"},
		{bytes.Repeat([]byte{2<<3 | 2, 0}, maxRecords+1), "samples, locations and names"},
		{comment("2 {}"), "version 2 of the format"},
		{comment("1 {"), "Blazar added is damaged"},
		{comment(`1 {"Timeline":[{"Spans":[0,1,2]}]}`), "timeline is damaged"},
		{comment(`1 {"Flat":{"Edges":[{"Caller":5}]}}`), "names no function"},
		{value(-1), "negative values"},
		{value(math.MaxInt64 / 1000), "absurdly large"},
		{fixture(t, "python.pstats")[:100], "cut short"},
		{[]byte("{?"), `at byte 1, '?' is not a type`},
		{[]byte("\xfbr\x00\x00\x00\x00"), "unfinished"},
		{[]byte("{(\xff\xff\xff\x7f"), "cut short"},
		{[]byte("{u\xff\xff\xff\xff"), "negative"},
		{[]byte("{l\x09\x00\x00\x00"), "absurdly large"},
		{bytes.Repeat([]byte("{"), 1000), "nested too deeply"},
		{marshal(nil, dict{{key, "text"}}), "not a table of functions"},
		{marshal(nil, dict{{key, tuple{int64(1), int64(1), math.NaN(), 0.0, dict{}}}}), "NaN is not a time"},
	} {
		path := filepath.Join(t.TempDir(), "bad")
		if err := os.WriteFile(path, c.data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, name := range []string{"version1.pprof", "python.pstats"} {
		data := fixture(t, name)
		for length := range data {
			if _, err := decode(bytes.NewReader(data[:length]), ""); err == nil {
				t.Errorf("read the first %d bytes of %s", length, name)
			}
		}
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.pprof")
	if err := Write(path, sample()); err != nil {
		t.Fatal(err)
	}
	err := WriteAs(path, sample(), func(w io.Writer, _ *Profile) error {
		_, _ = w.Write(make([]byte, 1<<17))
		return io.ErrShortWrite
	})
	if err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	p, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	requireSame(t, p, sample())
}

// fuzzReader requires that whatever can be read can be viewed, saved and read again.
func fuzzReader(f *testing.F, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := decode(bytes.NewReader(data), "")
		if err != nil {
			return
		}
		checkViews(t, p)
		if got := roundTrip(t, p, Pprof).Total(); got != p.Total() {
			t.Errorf("the total went from %v to %v", p.Total(), got)
		}
	})
}

func FuzzPstats(f *testing.F) {
	fuzzReader(f, fixture(f, "python.pstats"), fixture(f, "python_counts.pstats"), encode(f, sample(), Pstats))
}

func FuzzPprof(f *testing.F) {
	seeds := [][]byte{foreign(func(*pprof.Profile) {})}
	for _, p := range []*Profile{sample(), flatten(sample())} {
		plain, err := decompress(encode(f, p, Pprof))
		if err != nil {
			f.Fatal(err)
		}
		seeds = append(seeds, plain)
	}
	fuzzReader(f, seeds...)
}
