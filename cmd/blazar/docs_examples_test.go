package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar"
)

// codeBlock is the text between two fences of a page.
type codeBlock struct{ page, language, text string }

func codeBlocks(t *testing.T) (blocks []codeBlock) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	fenced := regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	for _, page := range append(pages, "../../README.md") {
		for _, match := range fenced.FindAllStringSubmatch(readPage(t, page), -1) {
			blocks = append(blocks, codeBlock{filepath.Base(page), match[1], match[2]})
		}
	}
	return blocks
}

// exampleInputs makes the files that the examples read.
const exampleInputs = `
imwrite("photo.png", 255 * rand(24, 32, 3))
imwrite("cells.tif", 4000 * rand(24, 32), uint16)
tiffwrite("raw.tif", 4000 * rand(24, 32, 5), uint16)
csvwrite("measurements.csv", rand(3, 2), ` + "`\"time\", \"size\"'" + `)
video = vidcreate("in.mp4")
vidwriteframe(video, imread("photo.png"))
vidclose(video)
`

// TestDocsExamplesRun takes a block for Quasar if it names no language, and has a line that assigns or defines.
func TestDocsExamplesRun(t *testing.T) {
	isQuasar := regexp.MustCompile(`(?m)^(function |reduction |\w+ = |\[[\w, ]+\] = )`)
	// The words for main, by the comment that names the example.
	arguments := map[string][]string{"% smooth.q": {"photo.png", "out"}, "% stack.q": {"raw.tif"}}
	// These pages' examples read a trained model, so they are only checked.
	needModels := []string{"nnet3.md"}

	blocks := slices.DeleteFunc(codeBlocks(t), func(b codeBlock) bool { return b.language != "" || !isQuasar.MatchString(b.text) })
	if len(blocks) < 10 {
		t.Fatalf("only %d examples were found", len(blocks))
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../../examples/mln")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	if err := runExample(t, exampleInputs, nil); err != nil {
		t.Fatal(err)
	}
	for _, b := range blocks {
		first, _, _ := strings.Cut(b.text, "\n")
		err := checkExample(b.text)
		if strings.HasPrefix(first, "reduction ") { // its right side stands for a function of the reader's
			_, err = blazar.CheckSyntax("example.q")
		} else if err == nil && !slices.Contains(needModels, b.page) {
			err = runExample(t, b.text, arguments[first])
		}
		if err != nil {
			t.Errorf("%s, at %q: %s", b.page, first, blazar.Render(err))
		}
	}
}

func checkExample(text string) error {
	if err := os.WriteFile("example.q", []byte(text), 0o600); err != nil {
		return err
	}
	_, err := blazar.Check("example.q")
	return err
}

func runExample(t *testing.T, text string, args []string) error {
	program, err := blazar.Parse("example.q", text)
	if err != nil {
		return err
	}
	var warnings strings.Builder
	if err = program.Run(t.Context(), args, blazar.Options{Figures: "figures", Stdout: io.Discard, Stderr: &warnings}); strings.Contains(warnings.String(), "warning") {
		t.Errorf("this example warns:\n%s%s", text, &warnings)
	}
	return err
}

func TestDocsCommandsExist(t *testing.T) {
	commandLine, found := regexp.MustCompile(`(?m)(?:^|\$ |cmd/)blazar ([^|>#\n]+)`), 0
	for _, b := range codeBlocks(t) {
		for _, match := range commandLine.FindAllStringSubmatch(b.text, -1) {
			found++
			command, rest, err := rootCommand().Find(strings.Fields(match[1]))
			if err == nil {
				err = command.ParseFlags(rest)
			}
			if err != nil || !command.Runnable() {
				t.Errorf("%s: `blazar %s` is no command: %v", b.page, match[1], err)
			}
		}
	}
	if found < 10 {
		t.Errorf("only %d commands were found", found)
	}
}
