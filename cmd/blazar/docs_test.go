package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/blazar-lang/blazar"
)

const (
	commandLinePage = "../../docs/command-line.md"
	// profilingPage has the commands and flags below `blazar profile`.
	profilingPage = "../../docs/profiling.md"
)

func readPage(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestDocsListThePasses(t *testing.T) {
	_, section, _ := strings.Cut(readPage(t, commandLinePage), "\n## Passes\n")
	section, _, _ = strings.Cut(section, "\n## ")
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\|").FindAllStringSubmatch(section, -1) {
		listed = append(listed, row[1])
	}
	if slices.Sort(listed); !slices.Equal(listed, blazar.PassNames()) {
		t.Errorf("%s lists the passes\n%v, but they are\n%v", commandLinePage, listed, blazar.PassNames())
	}
}

func TestDocsNameEveryCommandFlagAndVariable(t *testing.T) {
	wanted := regexp.MustCompile(`BLAZAR_\w+`).FindAllString(environmentHelp, -1)
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		wanted = append(wanted, command.CommandPath())
		command.Flags().VisitAll(func(flag *pflag.Flag) { wanted = append(wanted, "--"+flag.Name) })
		for _, inner := range command.Commands() {
			visit(inner)
		}
	}
	visit(rootCommand())
	page := readPage(t, commandLinePage) + readPage(t, profilingPage)
	for _, name := range wanted {
		if !strings.Contains(page, "`"+name) {
			t.Errorf("neither %s nor %s has %s", commandLinePage, profilingPage, name)
		}
	}
}
