package stdlib_test

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/quasar/manual"
)

var repository = os.DirFS("../../..")

// wordsBefore returns the words that a pattern follows in the files that a test accepts.
func wordsBefore(t *testing.T, pattern string, accept func(path string) bool) map[string]bool {
	t.Helper()
	words, use := map[string]bool{}, regexp.MustCompile(`(\w+)`+pattern)
	err := fs.WalkDir(repository, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.IsDir() || !accept(path):
			return nil
		}
		text, err := fs.ReadFile(repository, path)
		for _, match := range use.FindAllSubmatch(text, -1) {
			words[string(match[1])] = true
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return words
}

func functionsOf(topic manual.Topic) (names []string) {
	for _, e := range topic.Entries {
		if strings.Contains(e.Use, e.Name+"(") && !strings.Contains(e.Name, ".") {
			names = append(names, e.Name)
		}
	}
	return names
}

func TestEveryFunctionIsCalledByATest(t *testing.T) {
	called := wordsBefore(t, `\(`, func(path string) bool {
		isProgram := strings.Contains(path, "testdata/") && (strings.HasSuffix(path, ".q") || strings.HasSuffix(path, ".txtar"))
		holdsPrograms := strings.HasPrefix(path, "internal/quasar/builtin/") || !strings.Contains(path, "/")
		return isProgram || holdsPrograms && strings.HasSuffix(path, "_test.go")
	})
	for _, topic := range manual.Topics() {
		for _, name := range functionsOf(topic) {
			if !called[name] {
				t.Errorf("no test calls %s", name)
			}
		}
	}
}

func TestEveryArrayFunctionIsTimed(t *testing.T) {
	text, err := fs.ReadFile(repository, "bench/library/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	var covered []string
	for _, match := range regexp.MustCompile(`(?m)^(?:\[.*?\] = )?(\w+)\(|^# untimed: (.*)`).FindAllStringSubmatch(string(text), -1) {
		covered = append(append(covered, match[1]), strings.Fields(match[2])...)
	}
	notOnArrays := regexp.MustCompile(`(?i)text|string|file|video|figure|types|errors|kaldi|markov`)
	for _, topic := range manual.Topics() {
		for _, name := range functionsOf(topic) {
			if !notOnArrays.MatchString(topic.Title) && !slices.Contains(covered, name) {
				t.Errorf("bench/library/cases.txt has no case for %s (%s)", name, topic.Title)
			}
		}
	}
}
