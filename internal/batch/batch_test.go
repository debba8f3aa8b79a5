package batch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/array/datafile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inFolderOf makes the working directory a new one with the files 1.in to n.in.
func inFolderOf(t *testing.T, n int) {
	t.Chdir(t.TempDir())
	for i := range n {
		must(t, os.WriteFile(fmt.Sprint(i+1, ".in"), []byte("input"), 0o600))
	}
}

func write(ctx context.Context, path string) error {
	return datafile.Write(ctx, path, func(out *datafile.Output) error { _, err := out.WriteString("output"); return err })
}

func convert(ctx context.Context, item Item) error {
	_, _ = fmt.Fprint(item.Stdout, item.Name, " ")
	return write(ctx, strings.TrimSuffix(item.Path, ".in")+".out")
}

// run returns what a batch prints.
func run(ctx context.Context, b Batch, work Work) (string, error) {
	var stdout, stderr strings.Builder
	if b.Patterns == nil {
		b.Patterns = []string{"*.in"}
	}
	b.Journal, b.Jobs, b.Stdout, b.Stderr, b.Progress = ".journal", 3, &stdout, &stderr, func(int, int) {}
	err := b.Run(ctx, work)
	return strings.TrimSpace(stdout.String()), err
}

func expectRun(t *testing.T, b Batch, want string) {
	t.Helper()
	if got, err := run(t.Context(), b, convert); got != want || err != nil {
		t.Errorf("it did %q, not %q; error: %v", got, want, err)
	}
}

func TestTextComesInOrder(t *testing.T) {
	inFolderOf(t, 11)
	last := make(chan struct{})
	got, err := run(t.Context(), Batch{}, func(ctx context.Context, item Item) error {
		switch item.Name {
		case "1.in":
			<-last
		case "2.in":
			return errors.New("bad")
		case "3.in":
			panic("worse")
		case "11.in":
			defer close(last)
		}
		return convert(ctx, item)
	})
	if got != "1.in 4.in 5.in 6.in 7.in 8.in 9.in 10.in 11.in" || fmt.Sprint(err) != "2 files failed:\n  2.in\n  3.in" {
		t.Errorf("got %q and %v", got, err)
	}
	expectRun(t, Batch{Resume: SameVersion}, "2.in 3.in")
}

func TestResumeNoticesChanges(t *testing.T) {
	inFolderOf(t, 5)
	expectRun(t, Batch{}, "1.in 2.in 3.in 4.in 5.in")
	must(t, errors.Join(os.Chtimes("1.in", time.Time{}, time.Unix(1, 0)), os.Remove("2.out"), os.Truncate("3.out", 0), os.WriteFile("6.in", nil, 0o600)))
	expectRun(t, Batch{Resume: SameVersion}, "1.in 2.in 3.in 6.in")
	expectRun(t, Batch{Resume: AnyVersion, Version: "edited"}, "")
	expectRun(t, Batch{Resume: SameVersion, Version: "edited"}, "1.in 2.in 3.in 4.in 5.in 6.in")
	expectRun(t, Batch{Resume: AnyVersion, Command: []string{"other"}, Share: Share{Index: 1, Count: 3}}, "2.in 5.in")
}

func TestAFreshStartForgetsEarlierRunsButNotItsPeers(t *testing.T) {
	inFolderOf(t, 4)
	idle := func(context.Context, Item) error { return nil }
	for _, share := range []Share{{}, {0, 3, "7"}, {1, 3, "7"}} {
		_, err := run(t.Context(), Batch{Share: share}, idle)
		must(t, err)
	}
	expectRun(t, Batch{Resume: SameVersion}, "3.in")
}

// A kill can end a log at any byte.
func TestResumeAfterAnyCut(t *testing.T) {
	inFolderOf(t, 2)
	expectRun(t, Batch{}, "1.in 2.in")
	logs, _ := filepath.Glob(".journal/*/*")
	text, err := os.ReadFile(logs[0])
	must(t, err)
	for cut := range len(text) + 1 {
		must(t, os.WriteFile(logs[0], text[:cut], 0o600))
		h, err := readJournal(filepath.Dir(logs[0]), true)
		must(t, err)
		whole := string(text[:strings.LastIndexByte(string(text[:cut]), '\n')+1])
		for _, name := range []string{"1.in", "2.in"} {
			if got, want := h.finished(name, "") != nil, strings.Contains(whole, "finished\t"+strconv.Quote(name)); got != want {
				t.Fatalf("after %q, %s has finished: %v", text[:cut], name, got)
			}
		}
	}
}

// Journals outlive the Blazar that wrote them. A change to this text needs a new formatVersion.
const pinnedLog = "blazar batch journal\t1\tv7\n" +
	"writing\t\"1.in\"\t\"a\\tb \\xff.out\"\t\".blazar-X.part\"\n" +
	"finished\t\"1.in\"\t5\t1000000000\t\"1.out\"\t0\t2000000000\n" +
	"writing\t\"2.in\"\t\"2.out\"\t\".blazar-Y.part\"\n" +
	"writing\t\"2.in\"\t\"3.out\"\t\"precious\"\n"

func TestFormatIsPinned(t *testing.T) {
	inFolderOf(t, 2)
	b := Batch{Patterns: []string{"*.in"}, Command: []string{"a.q", "false"}, Version: "v7", Journal: ".journal", Resume: SameVersion}
	l, err := b.startLog(&history{}, nil)
	must(t, err)
	must(t, errors.Join(l.writing("1.in", "a\tb \xff.out", ".blazar-X.part"), l.finished([]stamp{{"1.in", 5, 1e9}, {"1.out", 0, 2e9}}),
		l.writing("2.in", "2.out", ".blazar-Y.part"), l.writing("2.in", "3.out", "precious"), l.close()))
	if text, _ := os.ReadFile(l.file.Name()); string(text) != pinnedLog || !strings.HasPrefix(filepath.ToSlash(l.file.Name()), ".journal/d32740b79440d673/job-of1-1-") {
		t.Fatalf("%s has\n%s", l.file.Name(), text)
	}
	for _, name := range []string{"1.out", ".blazar-Y.part", "precious"} {
		must(t, os.WriteFile(name, nil, 0o600))
	}
	must(t, errors.Join(os.Chtimes("1.in", time.Time{}, time.Unix(1, 0)), os.Chtimes("1.out", time.Time{}, time.Unix(2, 0))))
	expectRun(t, b, "2.in")
	if stampOf(".blazar-Y.part").size >= 0 || stampOf("precious").size < 0 {
		t.Error("it must remove what a kill has left, and nothing else")
	}

	must(t, os.WriteFile(l.file.Name(), []byte("blazar batch journal\t2\tv7\n"), 0o600))
	if _, err := run(t.Context(), b, convert); !errors.Is(err, errNewerFormat) {
		t.Errorf("a newer format gave %v", err)
	}
	b.Resume = Afresh
	expectRun(t, b, "1.in 2.in")
}

func TestOutputsAreNoInputs(t *testing.T) {
	inFolderOf(t, 4)
	all := []string{"*"}
	expectRun(t, Batch{Patterns: all, Share: Share{0, 2, "1"}}, "1.in 3.in")
	expectRun(t, Batch{Patterns: all, Share: Share{1, 2, "1"}}, "2.in 4.in")
	expectRun(t, Batch{Patterns: all, Share: Share{0, 4, "2"}}, "1.in")
	expectRun(t, Batch{Patterns: all, Resume: SameVersion}, "2.in 3.in 4.in")
}

func TestNoFileOverwritesAnothers(t *testing.T) {
	inFolderOf(t, 3)
	_, err := run(t.Context(), Batch{}, func(ctx context.Context, _ Item) error { return write(ctx, "./same.out") })
	if failures, _ := errors.AsType[Failures](err); len(failures) != 2 {
		t.Errorf("one output for three files gave %v", err)
	}
	_, err = run(t.Context(), Batch{}, func(ctx context.Context, _ Item) error { return write(ctx, "2.in") })
	if fmt.Sprint(err) != "2 files failed:\n  1.in\n  3.in" {
		t.Errorf("writing to an input gave %v", err)
	}
	expectRun(t, Batch{Resume: SameVersion}, "1.in 3.in")
}

func TestInterrupt(t *testing.T) {
	inFolderOf(t, 9)
	ctx, cancel := context.WithCancel(t.Context())
	first, err := run(ctx, Batch{}, func(ctx context.Context, item Item) error {
		if item.Name == "5.in" {
			cancel()
		}
		return convert(ctx, item)
	})
	if _, failed := errors.AsType[Failures](err); failed || !errors.Is(err, context.Canceled) {
		t.Errorf("it ended with %v", err)
	}
	rest, err := run(t.Context(), Batch{Resume: SameVersion}, convert)
	if got := slices.Sorted(strings.FieldsSeq(first + " " + rest)); err != nil || len(got) != 9 || len(slices.Compact(got)) != 9 {
		t.Errorf("it did %q, and then %q; error: %v", first, rest, err)
	}
}

func TestAFileThatLacksMemoryIsTriedAlone(t *testing.T) {
	inFolderOf(t, 6)
	var memory sync.RWMutex
	tried := false
	got, err := run(t.Context(), Batch{}, func(ctx context.Context, item Item) error {
		if item.Name != "2.in" {
			memory.RLock()
			defer memory.RUnlock()
		} else if again := tried; !again || !memory.TryLock() {
			tried = true
			return errors.Join(convert(ctx, item), array.ErrOutOfMemory)
		} else {
			defer memory.Unlock()
		}
		return convert(ctx, item)
	})
	if got != "1.in 2.in 3.in 4.in 5.in 6.in" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestSlurmShare(t *testing.T) {
	for array, want := range map[string]string{
		"":          "{0 0 }",
		"2 0 3 4":   "{2 4 9}",
		"1 1 4 4":   "{0 4 9}",
		"20 0 30 4": "{2 4 9}",
		"7 7 7 1":   "{0 1 9}",
		"7 3 7 2":   "{1 2 9}",
		"2 1 7 3":   "not evenly spaced",
		"1 1 8 3":   "not evenly spaced",
		"1 1 1 0":   "not evenly spaced",
		"1":         `SLURM_ARRAY_TASK_MIN is ""`,
	} {
		environment := map[string]string{"SLURM_ARRAY_JOB_ID": "9"}
		for i, number := range strings.Fields(array) {
			environment["SLURM_ARRAY_TASK_"+[]string{"ID", "MIN", "MAX", "COUNT"}[i]] = number
		}
		if got := fmt.Sprint(SlurmShare(func(name string) string { return environment[name] })); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, not %s", array, got, want)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(pinnedLog)
	f.Fuzz(func(t *testing.T, text string) {
		h := &history{done: map[string][]*completion{}, writers: map[string]string{}}
		if err := h.add("a.log", text); err != nil && !errors.Is(err, errNewerFormat) {
			t.Error(err)
		}
	})
}
